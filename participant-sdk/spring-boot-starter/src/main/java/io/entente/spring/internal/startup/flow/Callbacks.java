package io.entente.spring.internal.startup.flow;

import io.entente.spring.TransactionTaskDecorator;
import io.entente.spring.internal.startup.bytecode.ApplicationCode;
import io.entente.spring.internal.startup.bytecode.Expression;
import io.entente.spring.internal.startup.bytecode.MethodCode;
import io.entente.spring.internal.startup.bytecode.MethodRef;
import io.entente.spring.internal.startup.flow.AbstractValue.Closure;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.Type;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ReflectionUtils;

/**
 * Tells what a library runs of the application's code. A lambda or an object that is given to a
 * library is taken to run during that call, unless the call is known to do otherwise.
 */
public final class Callbacks {
  private static final String SYNCHRONIZATION = TransactionSynchronization.class.getName();
  private static final String SYNCHRONIZATIONS = TransactionSynchronizationManager.class.getName();
  private static final String ENTENTE = "io.entente.sdk.Entente";
  private static final String TRANSACTION = "io.entente.sdk.Transaction";
  private static final Set<String> AFTER_OUTCOME = Set.of("afterCommit", "afterCompletion");

  /** The transaction in which a callback runs. */
  public enum Context {
    /** Whichever the caller is in. */
    CALLERS,
    NONE,
    /** One that the call names, whatever the thread. */
    EXPLICIT
  }

  /** A call that the library makes. */
  record Callback(CallSite call, Context context) {}

  private final TypeLookup types;
  private final ApplicationCode code;
  private final Evaluator evaluator;
  private final EventListeners listeners;

  public Callbacks(
      TypeLookup types, ApplicationCode code, Evaluator evaluator, EventListeners listeners) {
    this.types = types;
    this.code = code;
    this.evaluator = evaluator;
    this.listeners = listeners;
  }

  /** The callbacks of a call whose code is not read. */
  List<Callback> of(CallSite call) {
    MethodRef method = call.method;
    List<Callback> found = new ArrayList<>();
    if (method.name().equals("publishEvent")) {
      listeners.calledBy(call).forEach(each -> found.add(new Callback(each, Context.CALLERS)));
    }
    if (keepsForLater(call)) {
      return found;
    }
    Context context = context(method);
    for (int i = 0; i < method.parameters().size(); i++) {
      String type = method.parameters().get(i);
      if (type.equals("java.util.concurrent.ThreadFactory")) {
        continue; // Its threads are judged by the tasks of their executor.
      }
      for (AbstractValue value : call.argument(i)) {
        List<CallSite> calls = on(value, type, call);
        // A synchronization waits for the global outcome only if it has an afterCommit.
        boolean waits =
            type.equals(SYNCHRONIZATION)
                && calls.stream().anyMatch(each -> each.method.name().equals("afterCommit"));
        for (CallSite each : calls) {
          boolean late = waits && AFTER_OUTCOME.contains(each.method.name());
          found.add(new Callback(each, late ? Context.NONE : context));
        }
      }
    }
    for (AbstractValue receiver : call.receiver()) {
      if (receiver instanceof Closure closure) {
        found.add(new Callback(evaluator.invocation(closure), context)); // As in f.andThen(g).
      }
    }
    return found;
  }

  /** The calls by which a library that knows the value as this type may run it. */
  public List<CallSite> on(AbstractValue value, String type, CallSite at) {
    if (value instanceof Closure closure) {
      return List.of(evaluator.invocation(closure));
    }
    Class<?> own = knownClass(value);
    Class<?> declared = own == null ? null : types.load(type);
    if (own == null
        || declared == null
        || declared == Object.class
        || !declared.isAssignableFrom(own)) {
      return List.of();
    }
    List<CallSite> calls = new ArrayList<>();
    for (Method method : declared.getMethods()) {
      String descriptor = Type.getMethodDescriptor(method);
      if (!code.contains(method.getDeclaringClass().getName())
          && !ReflectionUtils.isObjectMethod(method)
          && code.resolve(own, method.getName(), descriptor) != null) {
        calls.add(
            at.callback(
                MethodRef.of(MethodRef.Kind.VIRTUAL, type, method.getName(), descriptor), value));
      }
    }
    if (types.isA(type, "java.util.concurrent.ForkJoinTask")) {
      for (MethodCode method : code.inHierarchy(own)) {
        if (method.name.equals("compute")) {
          calls.add(
              at.callback(
                  MethodRef.of(
                      MethodRef.Kind.VIRTUAL, own.getName(), method.name, method.descriptor),
                  value));
        }
      }
    }
    return calls;
  }

  private @Nullable Class<?> knownClass(AbstractValue value) {
    Class<?> type = null;
    if (value instanceof AbstractValue.Live live) {
      type = LiveBeans.userClass(LiveBeans.unwrap(live.object()).getClass());
    } else if (code.contains(value.typeName())) {
      type = types.load(value.typeName());
    }
    return type != null && code.contains(type.getName()) ? type : null;
  }

  /** A task that is put into a collection which outlives the method is run by someone else. */
  private static boolean keepsForLater(CallSite call) {
    return call.method.addsElement()
        && call.receiver().stream()
            .noneMatch(value -> value instanceof AbstractValue.Result result && result.isNew());
  }

  private static Context context(MethodRef method) {
    if (method.is(ENTENTE, "withoutTransaction")) {
      return Context.NONE;
    }
    return bindsTask(method) ? Context.EXPLICIT : Context.CALLERS;
  }

  /** Whether the method says itself in which transaction its task runs, if in any. */
  public static boolean bindsTask(MethodRef method) {
    return carriesTask(method)
        || method.is(TRANSACTION, "attach")
        || method.is(ENTENTE, "withoutTransaction")
        || method.parameters().contains(TRANSACTION + "$Body");
  }

  /** Whether the method returns its task as part of the transaction. */
  public static boolean carriesTask(MethodRef method) {
    return method.is(TRANSACTION, "carry")
        || method.is(TransactionTaskDecorator.class.getName(), "decorate");
  }

  /**
   * A common helper runs its work after the commit if there is a transaction, and at once if there
   * is none. This gives the methods that such a helper calls in either case.
   */
  Set<MethodRef> deferredBy(CallFrame frame) {
    boolean asks = false;
    for (Expression.Call call : frame.method.steps) {
      asks |=
          call.method().owner().equals(SYNCHRONIZATIONS) && call.method().name().endsWith("Active");
    }
    if (!asks) {
      return Set.of();
    }
    Set<MethodRef> deferred = new HashSet<>();
    for (CallSite call : evaluator.calls(frame)) {
      if (call.method.is(SYNCHRONIZATIONS, "registerSynchronization")) {
        of(call).stream()
            .filter(callback -> callback.context() == Context.NONE)
            .flatMap(callback -> evaluator.resolver.targets(callback.call()).stream())
            .forEach(
                callee -> {
                  if (callee instanceof Callee.Body body) {
                    body.frame().method.calls.forEach(each -> deferred.add(each.method()));
                  }
                });
      }
    }
    return deferred;
  }
}
