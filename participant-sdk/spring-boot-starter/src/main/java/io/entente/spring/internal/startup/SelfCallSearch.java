package io.entente.spring.internal.startup;

import io.entente.spring.GlobalTransactional;
import io.entente.spring.Idempotent;
import io.entente.spring.OutsideTransaction;
import io.entente.spring.Serves;
import io.entente.spring.internal.startup.bytecode.Expression;
import io.entente.spring.internal.startup.bytecode.MethodCode;
import io.entente.spring.internal.startup.bytecode.MethodRef;
import io.entente.spring.internal.startup.flow.AbstractValue;
import io.entente.spring.internal.startup.flow.CallFrame;
import io.entente.spring.internal.startup.flow.CallPath;
import io.entente.spring.internal.startup.flow.CallSite;
import io.entente.spring.internal.startup.flow.CallWalk;
import io.entente.spring.internal.startup.flow.Callbacks;
import io.entente.spring.internal.startup.flow.Callee;
import io.entente.spring.internal.startup.flow.MethodAnnotations;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.Opcodes;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.util.ReflectionUtils;

/** Finds the calls that one bean makes on itself, where missing the proxy changes the result. */
final class SelfCallSearch implements CallWalk.Visitor<SelfCallSearch.State> {
  /** The annotations by which Spring calls even a private method. */
  private static final Pattern ENTRY =
      Pattern.compile(".*(Listener|Scheduled|PostConstruct|PreDestroy|Mapping)");

  /** What is known of the transaction at a call. */
  enum State {
    INSIDE,
    /** There may be none. */
    UNSURE,
    /** Behind a barrier, where another handler's method can only be called as plain Java. */
    HANDLER,
    /**
     * In a constructor or in toString and the like, which a class's annotation is not meant for.
     */
    INCIDENTAL
  }

  private final Analysis analysis;
  private final EscapeFindings findings;
  private final Class<?> type;
  private final AbstractValue self;
  private final CallWalk<State> walk;
  private final Set<String> laterPhases = new HashSet<>();
  private final Set<MethodCode> entered = new HashSet<>();
  private final Set<MethodRef> called = Collections.newSetFromMap(new IdentityHashMap<>());

  /** Code that holds the bean and may be run from anywhere, if no call to it is found. */
  private final Deque<CallFrame> helpers = new ArrayDeque<>();

  private final Deque<AbstractValue.Closure> closures = new ArrayDeque<>();

  SelfCallSearch(Analysis analysis, EscapeFindings findings, Class<?> type, AbstractValue self) {
    this.analysis = analysis;
    this.findings = findings;
    this.type = type;
    this.self = self;
    walk = analysis.newWalk(this);
  }

  /** Searches the bean, given its methods that need the proxy. */
  void run(List<MethodAnnotations> advised) {
    Set<String> names = new HashSet<>();
    advised.forEach(each -> names.add(Objects.requireNonNull(each.method()).getName()));
    List<MethodCode> all = analysis.code.inHierarchy(type);
    if (all.stream().anyMatch(method -> mayCallItself(method, names))) {
      search(all.stream().filter(this::isCallable).toList());
    }
  }

  /**
   * Most beans neither name one of those methods nor give {@code this} away, and need no search.
   */
  private boolean mayCallItself(MethodCode method, Set<String> advised) {
    Predicate<MethodRef> own =
        callee ->
            advised.contains(callee.name())
                && analysis.types.supertypes(type).contains(callee.owner());
    for (Expression.Call call : method.calls) {

      if (own.test(call.method()) || (!method.isStatic() && passesThis(call))) {
        return true;
      }
    }
    return method.lambdas.stream().anyMatch(lambda -> own.test(lambda.body()));
  }

  private static boolean passesThis(Expression.Call call) {
    for (int i = call.method().hasReceiver() ? 1 : 0; i < call.operands().size(); i++) {
      if (call.operands().get(i) instanceof Expression.Argument argument && argument.index() == 0) {
        return true;
      }
    }
    return false;
  }

  private void search(List<MethodCode> methods) {
    for (MethodCode method : methods) {
      MergedAnnotation<?> branch = analysis.annotations.of(method).branch();
      if (branch != null) {
        for (String phase : List.of("confirm", "cancel", "compensate")) {
          branch.getValue(phase, String.class).ifPresent(laterPhases::add);
        }
      }
    }
    for (MethodCode method : methods) {
      CallFrame frame = analysis.frames.of(method, self);
      if (isEntry(method)) {
        start(frame);
      } else {
        helpers.add(frame);
      }
    }
    walk.run();
    while (!helpers.isEmpty() || !closures.isEmpty()) {
      if (!closures.isEmpty()) {
        AbstractValue.Closure closure = closures.remove();
        if (!called.contains(closure.lambda().body())) {
          walk.add(analysis.evaluator.invocation(closure), State.UNSURE);
        }
      } else {
        CallFrame helper = helpers.remove();
        if (!entered.contains(helper.method) && !helper.method.has(Opcodes.ACC_PRIVATE)) {
          start(helper);
        }
      }
      walk.run();
    }
  }

  /**
   * An overridden method runs only through {@code super}, and a synthetic one through its source.
   */
  @SuppressWarnings("ReferenceEquality")
  private boolean isCallable(MethodCode method) {
    if (method.has(Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC)) {
      return false;
    }
    MethodCode actual = analysis.code.resolve(type, method.name, method.descriptor);
    return method.isConstructor()
        || method.has(Opcodes.ACC_PRIVATE)
        || actual == method
        || (actual != null && isVisibilityBridge(actual));
  }

  /** The compiler adds one to a public class for each public method of a superclass that is not. */
  private static boolean isVisibilityBridge(MethodCode method) {
    return method.has(Opcodes.ACC_BRIDGE)
        && method.calls.stream()
            .anyMatch(call -> call.method().descriptor().equals(method.descriptor));
  }

  private boolean isEntry(MethodCode method) {
    MethodAnnotations annotations = analysis.annotations.of(method);
    return !method.has(Opcodes.ACC_PRIVATE | Opcodes.ACC_PROTECTED)
        || method.isConstructor()
        || annotations.needsProxy()
        || annotations.merged().keySet().stream().anyMatch(name -> ENTRY.matcher(name).matches());
  }

  private void start(CallFrame frame) {
    MethodCode method = frame.method;
    MethodAnnotations annotations = analysis.annotations.of(method);
    State state = through(annotations, State.UNSURE);
    if (laterPhases.contains(method.name) || annotations.has(Serves.class)) {
      state = State.HANDLER;
    } else if (method.isConstructor() || ReflectionUtils.isObjectMethod(annotations.method())) {
      state = State.INCIDENTAL;
    }
    note(frame);
    walk.add(frame, state);
  }

  /** The state in a method that is called through its proxy. */
  private static State through(MethodAnnotations annotations, State before) {
    Propagation propagation = annotations.propagation();
    if (annotations.branch() != null) {
      return State.HANDLER;
    } else if (annotations.suspends() || annotations.has(OutsideTransaction.class)) {
      return State.UNSURE;
    }
    return propagation == null || propagation == Propagation.SUPPORTS ? before : State.INSIDE;
  }

  private void note(CallFrame frame) {
    if (entered.add(frame.method)) {
      frame.method.lambdas.forEach(
          lambda -> closures.add(new AbstractValue.Closure(lambda, frame)));
    }
  }

  @Override
  public void unread(CallSite call, @Nullable AbstractValue receiver, CallPath path, State state) {
    called.add(call.method);
  }

  @Override
  public @Nullable State enter(CallSite call, Callee.Body body, CallPath path, State state) {
    called.add(call.method);
    CallFrame frame = body.frame();
    if (!mayHoldBean(body)) {
      return null;
    }
    note(frame);
    MethodAnnotations annotations = analysis.annotations.of(frame.method);
    if (body.proxied()) {
      return through(annotations, state);
    } else if (call.method.kind() == MethodRef.Kind.NEW && call.operands().contains(self)) {
      for (MethodCode method : analysis.code.declaredBy(body.type())) {
        if (!method.isConstructor() && !method.has(Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC)) {
          helpers.add(analysis.frames.of(method, frame.receiver().get(0)));
        }
      }
    } else if (frame.receiver().contains(self)
        && annotations.needsProxy()
        && !continuesCaller(call, path)) {
      String missed = missed(call, annotations, path, state);
      if (missed != null) {
        report(findings, call, path, annotations, missed);
        return null; // What it calls in turn is judged from its own start.
      }
    }
    return state;
  }

  /** Other code is followed only if it is handed the bean, or something that may refer to it. */
  private boolean mayHoldBean(Callee.Body body) {
    for (List<AbstractValue> argument : body.frame().arguments) {
      for (AbstractValue value : argument) {
        if (value.equals(self)
            || value instanceof AbstractValue.Closure
            || value instanceof AbstractValue.Result
            || (value instanceof AbstractValue.Live && !analysis.beans.isSingleton(value))) {
          return true;
        }
      }
    }
    return false;
  }

  /**
   * A bridge, and an override that calls {@code super}, continue a call that has had its advice.
   */
  static boolean continuesCaller(CallSite call, CallPath path) {
    return call.frame.method.has(Opcodes.ACC_BRIDGE)
        || (call.method.kind() == MethodRef.Kind.SPECIAL
            && path.frames().stream()
                .anyMatch(frame -> frame.method.name.equals(call.method.name())));
  }

  /** The annotation whose effect the call loses, if there is one. */
  private @Nullable String missed(
      CallSite call, MethodAnnotations callee, CallPath path, State state) {
    MergedAnnotation<?> branch = callee.branch();
    if (branch != null && state != State.HANDLER) {
      return "@" + branch.getType().getSimpleName();
    } else if (callee.has(Idempotent.class)) {
      return "@Idempotent";
    } else if (!invalidatesAsMuch(call, callee, path)) {
      return "@Invalidates";
    }
    Propagation propagation = callee.propagation();
    if (propagation == null
        || (state == State.INCIDENTAL && !callee.has(GlobalTransactional.class))) {
      return null;
    }
    boolean differs =
        switch (propagation) {
          case SUPPORTS -> false;
          case NOT_SUPPORTED, NEVER -> state == State.INSIDE;
          case REQUIRED, MANDATORY -> state != State.INSIDE;
          default -> true;
        };
    return differs ? "@GlobalTransactional" : null;
  }

  /** Whether the calling method's own annotations name every key that the callee's would. */
  private boolean invalidatesAsMuch(CallSite call, MethodAnnotations callee, CallPath path) {
    MethodAnnotations caller = analysis.annotations.of(call.frame.method);
    return callee.invalidates().isEmpty()
        || (path.caller() == null && CacheKeys.covers(caller, callee, call.sourceOperands()));
  }

  static void report(
      EscapeFindings findings,
      CallSite call,
      CallPath path,
      MethodAnnotations callee,
      String annotation) {
    Propagation propagation = callee.propagation();
    boolean special =
        annotation.equals("@GlobalTransactional") && propagation != Propagation.REQUIRED;
    findings.add(
        path,
        call,
        "calls %s on this, so its %s has no effect"
            .formatted(
                call.method.name(),
                special ? annotation + "(propagation = " + propagation + ")" : annotation),
        "move %s to another bean, or call it through a field into which this bean is injected with @Lazy"
            .formatted(call.method.name()));
  }

  @Override
  public State enter(Callbacks.Context context, State state) {
    return switch (context) {
      case CALLERS -> state == State.INCIDENTAL ? State.UNSURE : state;
      case NONE -> State.UNSURE;
      case EXPLICIT -> State.INSIDE;
    };
  }
}
