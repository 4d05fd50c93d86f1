package io.entente.spring.internal.startup.flow;

import io.entente.spring.internal.startup.bytecode.Expression;
import io.entente.spring.internal.startup.bytecode.MethodRef;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows calls through the application's code, breadth first, so that each path is a shortest one.
 * A frame is entered once in each state.
 *
 * @param <S> what the visitor knows at a point, such as whether there is a transaction
 */
public final class CallWalk<S> {
  private static final Logger LOG = LoggerFactory.getLogger(CallWalk.class);

  /** A method reference may stand for another, even for itself. */
  private static final int MAX_HOPS = 6;

  /** Judges the calls, and says which to follow. */
  public interface Visitor<S> {
    /** Sees a call whose code is not read. */
    void unread(CallSite call, @Nullable AbstractValue receiver, CallPath path, S state);

    /** Gives the state inside the called method, or null to stay out of it. */
    @Nullable S enter(CallSite call, Callee.Body body, CallPath path, S state);

    /** Gives the state inside a callback, or null to stay out of it. */
    @Nullable S enter(Callbacks.Context context, S state);

    /** Gives the state in which a library runs the callbacks of this call, or null to skip them. */
    default @Nullable S handOver(CallSite call, S state) {
      return state;
    }
  }

  private record Visit<S>(CallFrame frame, S state) {}

  private record Pending<S>(CallSite call, CallPath path, S state, int hops) {}

  private final Evaluator evaluator;
  private final Callbacks callbacks;
  private final Visitor<S> visitor;
  private final Set<Visit<S>> visited = new HashSet<>();
  private final Deque<Pending<S>> pending = new ArrayDeque<>();

  public CallWalk(Evaluator evaluator, Callbacks callbacks, Visitor<S> visitor) {
    this.evaluator = evaluator;
    this.callbacks = callbacks;
    this.visitor = visitor;
  }

  public void add(CallFrame frame, S state) {
    enter(new CallPath(frame, null), state);
  }

  public void add(CallSite call, S state) {
    pending.add(new Pending<>(call, new CallPath(call.frame, null), state, 0));
  }

  private void enter(CallPath path, S state) {
    if (visited.add(new Visit<>(path.frame(), state))) {
      Set<MethodRef> deferred = callbacks.deferredBy(path.frame());
      for (Expression.Call call : path.frame().method.steps) {
        if (deferred.isEmpty() || !deferred.contains(call.method())) {
          pending.add(new Pending<>(evaluator.invocation(call, path.frame()), path, state, 0));
        }
      }
    }
  }

  /** Follows everything that has been added. */
  public void run() {
    while (!pending.isEmpty()) {
      Pending<S> next = pending.remove();
      try {
        visit(next);
      } catch (LinkageError e) {
        // Code for an optional library may name classes that are absent, and is then never run.
        LOG.debug("cannot follow {} from {}", next.call.method, next.path, e);
      }
    }
  }

  private void visit(Pending<S> next) {
    boolean unread = false;
    for (Callee callee : evaluator.resolver.targets(next.call)) {
      if (callee instanceof Callee.Body body) {
        S inside = visitor.enter(next.call, body, next.path, next.state);
        if (inside != null) {
          enter(next.path.then(body.frame()), inside);
        }
      } else if (callee instanceof Callee.Forward forward) {
        hop(next, forward.call(), next.state);
      } else if (callee instanceof Callee.Unread library) {
        visitor.unread(next.call, library.receiver(), next.path, next.state);
        unread = true;
      }
    }
    List<Callbacks.Callback> given = unread ? callbacks.of(next.call) : List.of();
    S handedOver = given.isEmpty() ? null : visitor.handOver(next.call, next.state);
    if (handedOver != null) {
      for (Callbacks.Callback callback : given) {
        hop(next, callback.call(), visitor.enter(callback.context(), handedOver));
      }
    }
  }

  private void hop(Pending<S> from, CallSite call, @Nullable S state) {
    if (state != null && from.hops < MAX_HOPS) {
      pending.add(new Pending<>(call, from.path, state, from.hops + 1));
    }
  }
}
