package io.entente.spring.internal.startup.flow;

import io.entente.spring.internal.startup.bytecode.ApplicationCode;
import io.entente.spring.internal.startup.bytecode.Expression;
import io.entente.spring.internal.startup.bytecode.KnownTypes;
import io.entente.spring.internal.startup.bytecode.MethodRef;
import io.entente.spring.internal.startup.flow.AbstractValue.Closure;
import io.entente.spring.internal.startup.flow.AbstractValue.Result;
import io.entente.spring.internal.startup.flow.AbstractValue.Unknown;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Bean;

/** Gives the values that an expression may have in a frame. */
public final class Evaluator {
  /** Bounds the Java stack where one method returns the result of the next, and so on. */
  private static final int MAX_NESTING = 100;

  private static final int MAX_VALUES = 64;
  private static final Set<String> RETURN_ARGUMENT = Set.of("requireNonNull", "checkNotNull");
  private static final Set<String> RETURN_ELEMENT =
      Set.of(
          "get",
          "getOrDefault",
          "getFirst",
          "computeIfAbsent",
          "orElse",
          "orElseGet",
          "orElseThrow");

  public final CallResolver resolver;
  private final TypeLookup types;
  private final ApplicationCode code;
  private final CallFrames frames;
  private final AnnotationReader annotations;
  private final FieldValues fields;
  private int nesting;

  public Evaluator(
      TypeLookup types,
      ApplicationCode code,
      CallFrames frames,
      LiveBeans beans,
      AnnotationReader annotations) {
    this.types = types;
    this.code = code;
    this.frames = frames;
    this.annotations = annotations;
    resolver = new CallResolver(types, code, frames, beans, this);
    fields = new FieldValues(types, code, frames, beans, this);
  }

  /** The calls that the frame's method makes, in the order of its code. */
  public List<CallSite> calls(CallFrame frame) {
    List<CallSite> calls = new ArrayList<>(frame.method.calls.size());
    for (Expression.Call call : frame.method.calls) {
      calls.add(invocation(call, frame));
    }
    return calls;
  }

  public CallSite invocation(Expression.Call call, CallFrame frame) {
    CallSite known = frame.invocations.get(call);
    if (known == null) {
      known =
          new CallSite(
              call.method(),
              frame,
              call.line(),
              call,
              index -> evaluate(call.operands().get(index), frame));
      frame.invocations.put(call, known);
    }
    return known;
  }

  /** The call that a closure makes when it is given these arguments. */
  CallSite invocation(Closure closure, IntFunction<List<AbstractValue>> arguments) {
    List<Expression> captured = closure.lambda().captured();
    return new CallSite(
        closure.lambda().body(),
        closure.frame(),
        closure.lambda().line(),
        null,
        index ->
            index < captured.size()
                ? evaluate(captured.get(index), closure.frame())
                : arguments.apply(index - captured.size()));
  }

  public CallSite invocation(Closure closure) {
    return invocation(closure, index -> List.of());
  }

  public List<AbstractValue> evaluate(Expression expression, CallFrame frame) {
    if (expression instanceof Expression.Argument argument) {
      int index = argument.index();
      return index < frame.arguments.size() && !frame.arguments.get(index).isEmpty()
          ? frame.arguments.get(index)
          : List.of(new Unknown(argument.type()));
    }
    List<AbstractValue> values = frame.values.get(expression);
    if (values == null) {
      // An expression that depends on itself gets nothing from that.
      frame.values.put(expression, List.of());
      values = nested(() -> compute(expression, frame));
      frame.values.put(expression, values);
    }
    return values;
  }

  private List<AbstractValue> nested(Supplier<List<AbstractValue>> computation) {
    if (nesting >= MAX_NESTING) {
      return List.of();
    }
    nesting++;
    try {
      List<AbstractValue> values = computation.get();
      return values.size() < 2 ? values : values.stream().distinct().limit(MAX_VALUES).toList();
    } finally {
      nesting--;
    }
  }

  private List<AbstractValue> compute(Expression expression, CallFrame frame) {
    List<AbstractValue> values = new ArrayList<>(1);
    if (expression instanceof Expression.Call call) {
      return results(invocation(call, frame));
    } else if (expression instanceof Expression.FieldRead field) {
      return fields.read(field, frame);
    } else if (expression instanceof Expression.Lambda lambda) {
      values.add(new Closure(lambda, frame));
    } else if (expression instanceof Expression.Untraced untraced) {
      values.add(new Unknown(untraced.type()));
    } else if (expression instanceof Expression.Either either) {
      either.choices().forEach(choice -> values.addAll(evaluate(choice, frame)));
    } else if (expression instanceof Expression.Cast cast) {
      for (AbstractValue value : evaluate(cast.value(), frame)) {
        boolean vague =
            (value instanceof Unknown || value instanceof Result) && !frames.isTraced(value);
        values.add(vague && code.contains(cast.type()) ? new Unknown(cast.type()) : value);
      }
    }
    return values;
  }

  /** What the call may return. */
  public List<AbstractValue> results(CallSite call) {
    MethodRef method = call.method;
    if (KnownTypes.isPlainValue(method.result())) {
      return List.of();
    } else if (method.kind() == MethodRef.Kind.NEW) {
      return List.of(created(call));
    }
    List<AbstractValue> values = new ArrayList<>(1);
    for (Callee callee : resolver.targets(call)) {
      if (callee instanceof Callee.Forward forward) {
        values.addAll(nested(() -> results(forward.call())));
      } else if (callee instanceof Callee.Unread unread) {
        values.addAll(unreadResults(call, unread.receiver()));
      } else if (callee instanceof Callee.Body body) {
        CallFrame frame = body.frame();
        if (!frame.method.isStatic() && annotations.of(frame.method).has(Bean.class)) {
          values.add(new Unknown(method.result())); // Spring answers with the bean.
        } else if (body.proxied() && types.isA(method.result(), KnownTypes.COMPLETION_STAGE)) {
          values.add(new Result(call)); // The proxy has a say in which thread completes it.
        } else {
          frame.method.results.forEach(result -> values.addAll(evaluate(result, frame)));
        }
      }
    }
    return values;
  }

  /** Objects of one class that hold nothing of interest need not be told apart. */
  private AbstractValue created(CallSite call) {
    Result result = new Result(call);
    Class<?> type = code.contains(result.typeName()) ? types.load(result.typeName()) : null;
    return type == null || call.operands().stream().anyMatch(frames::isTraced)
        ? result
        : new AbstractValue.Instance(type, false);
  }

  private List<AbstractValue> unreadResults(CallSite call, @Nullable AbstractValue receiver) {
    String name = call.method.name();
    if (receiver == null && RETURN_ARGUMENT.contains(name)) {
      return call.argument(0);
    } else if (receiver == null
        || !RETURN_ELEMENT.contains(name)
        || !call.method.result().equals(Object.class.getName())) {
      return List.of(new Result(call));
    }
    List<AbstractValue> values = new ArrayList<>(elements(receiver));
    if (!name.equals("get") && !name.equals("orElseThrow")) {
      values.addAll(supplied(call.argument(call.method.parameters().size() == 2 ? 1 : 0)));
    }
    if (!(receiver instanceof AbstractValue.Live) || values.isEmpty()) {
      values.add(new Result(call));
    }
    return values;
  }

  /** What a collection, an optional or a lazy holder is known to contain. */
  private List<AbstractValue> elements(AbstractValue container) {
    if (container instanceof AbstractValue.Live live) {
      return LiveObjects.elements(live.object()).stream()
          .<AbstractValue>map(AbstractValue.Live::new)
          .toList();
    } else if (container instanceof Result made && !made.call().method.hasReceiver()) {
      List<AbstractValue> given = new ArrayList<>(made.call().operands());
      given.addAll(added(made));
      return supplied(given);
    } else if (container instanceof Result mapped && mapped.call().method.name().equals("map")) {
      return supplied(mapped.call().argument(0));
    }
    return List.of();
  }

  /** The values themselves, or for a lambda that makes the element, what that returns. */
  private List<AbstractValue> supplied(List<AbstractValue> given) {
    List<AbstractValue> values = new ArrayList<>();
    for (AbstractValue value : given) {
      if (value instanceof Closure closure && value.typeName().startsWith("java.util.function.")) {
        values.addAll(nested(() -> results(invocation(closure))));
      }
      if (frames.isTraced(value)) {
        values.add(value);
      }
    }
    return values;
  }

  /** What the method that made a collection or an array puts into it. */
  @SuppressWarnings("ReferenceEquality")
  public List<AbstractValue> added(Result collection) {
    List<AbstractValue> values = new ArrayList<>();
    CallFrame frame = collection.call().frame;
    for (Expression.Call call : frame.method.calls) {
      if (call.method().addsElement() && call.operands().get(0) == collection.call().source) {
        invocation(call, frame).arguments().forEach(values::addAll);
      }
    }
    return values;
  }

  /** The values, and all that went into the calls that gave them. */
  public Set<AbstractValue> withOrigins(List<AbstractValue> values) {
    Set<AbstractValue> all = new LinkedHashSet<>();
    Deque<AbstractValue> open = new ArrayDeque<>(values);
    while (!open.isEmpty() && all.size() < 4 * MAX_VALUES) {
      AbstractValue value = open.remove();
      if (!all.add(value)) {
        continue;
      }
      if (value instanceof Result result) {
        open.addAll(result.call().operands());
        open.addAll(added(result));
      } else if (value instanceof Closure closure) {
        open.addAll(results(invocation(closure)));
      }
    }
    return all;
  }

  /** Whether the frame's method, or a lambda in it, passes such a value to any call. */
  public boolean mentions(CallFrame frame, Predicate<AbstractValue> wanted) {
    List<CallSite> calls = calls(frame);
    for (Expression.Lambda lambda : frame.method.lambdas) {
      for (Callee callee : resolver.targets(invocation(new Closure(lambda, frame)))) {
        if (callee instanceof Callee.Body body) {
          calls.addAll(calls(body.frame()));
        }
      }
    }
    return calls.stream().anyMatch(call -> call.operands().stream().anyMatch(wanted));
  }
}
