package io.entente.spring.internal.startup.flow;

import io.entente.spring.internal.startup.bytecode.ApplicationCode;
import io.entente.spring.internal.startup.bytecode.KnownTypes;
import io.entente.spring.internal.startup.bytecode.MethodCode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Makes frames. A method is read once for each distinct list of arguments, so this keeps only the
 * arguments that can change a finding, and bounds the number of frames of one method.
 */
public final class CallFrames {
  /** Recursion can wrap a lambda in a new one at each level. */
  private static final int MAX_DEPTH = 6;

  /**
   * After so many frames of a method, further ones lose what objects hold, then their classes, and
   * then all.
   */
  private static final int MAX_WITH_OBJECTS = 8;

  private static final int MAX_WITH_CLASSES = 64;
  private static final int MAX_WITH_ARGUMENTS = 1024;

  /** The library types whose origin a rule asks for. */
  private static final Set<String> TRACED =
      Set.of(
          "java.lang.Runnable",
          "java.net.URL",
          "java.util.concurrent.Callable",
          "java.util.concurrent.CompletionService",
          KnownTypes.COMPLETION_STAGE,
          "java.util.concurrent.Executor",
          "java.util.stream.BaseStream",
          "org.reactivestreams.Publisher");

  private final TypeLookup types;
  private final ApplicationCode code;
  private final Map<MethodCode, Map<List<List<AbstractValue>>, CallFrame>> frames = new HashMap<>();

  public CallFrames(TypeLookup types, ApplicationCode code) {
    this.types = types;
    this.code = code;
  }

  /** The method, with nothing known of its parameters. A static one ignores the receiver. */
  public CallFrame of(MethodCode method, @Nullable AbstractValue receiver) {
    return of(method, receiver, List.of());
  }

  CallFrame of(
      MethodCode method, @Nullable AbstractValue receiver, List<List<AbstractValue>> given) {
    Map<List<List<AbstractValue>>, CallFrame> known =
        frames.computeIfAbsent(method, each -> new HashMap<>());
    List<List<AbstractValue>> arguments = new ArrayList<>();
    if (!method.isStatic()) {
      // The receiver tells most, so it is the last to be given up.
      arguments.add(
          receiver == null
              ? List.of()
              : reduce(
                  List.of(receiver), Math.min(known.size() / MAX_WITH_OBJECTS, MAX_WITH_CLASSES)));
    }
    for (List<AbstractValue> argument : given) {
      arguments.add(reduce(argument, known.size()));
    }
    while (arguments.size() > 1 && arguments.get(arguments.size() - 1).isEmpty()) {
      arguments.remove(arguments.size() - 1);
    }
    return known.computeIfAbsent(arguments, each -> new CallFrame(method, each, deepest(each)));
  }

  private List<AbstractValue> reduce(List<AbstractValue> values, int existing) {
    if (values.isEmpty() || existing > MAX_WITH_ARGUMENTS) {
      return List.of();
    }
    List<AbstractValue> kept = new ArrayList<>(values.size());
    for (AbstractValue value : values) {
      Class<?> created =
          value instanceof AbstractValue.Result result
                  && result.isNew()
                  && code.contains(value.typeName())
              ? types.load(value.typeName())
              : null;
      if (existing > MAX_WITH_CLASSES
          && (created != null || value instanceof AbstractValue.Instance)) {
        continue;
      }
      if (created != null && (existing > MAX_WITH_OBJECTS || depth(value) > MAX_DEPTH)) {
        kept.add(new AbstractValue.Instance(created, false));
      } else if (depth(value) <= MAX_DEPTH && isTraced(value)) {
        kept.add(value);
      }
    }
    return kept;
  }

  /** Whether knowing this value tells more than the declared type of its variable does. */
  boolean isTraced(AbstractValue value) {
    if (value instanceof AbstractValue.Result result) {
      return (result.isNew() && code.contains(value.typeName()))
          || types.isAny(value, TRACED)
          || HttpClientTypes.isPartOfClient(result.call().method);
    }
    return value instanceof AbstractValue.Unknown
        ? value.typeName().equals(KnownTypes.DUBBO_REFERENCE)
        : !KnownTypes.isPlainValue(value.typeName());
  }

  private static int deepest(List<List<AbstractValue>> arguments) {
    int deepest = 0;
    for (List<AbstractValue> argument : arguments) {
      for (AbstractValue value : argument) {
        deepest = Math.max(deepest, depth(value));
      }
    }
    return deepest;
  }

  private static int depth(AbstractValue value) {
    if (value instanceof AbstractValue.Closure closure) {
      return closure.frame().depth + 1;
    }
    return value instanceof AbstractValue.Result result ? result.call().frame.depth + 1 : 0;
  }
}
