package io.entente.spring.internal.startup;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A call in a frame. Its operands are evaluated when they are asked for. */
final class Invocation {
  final MethodRef method;
  final Frame frame;
  final int line;

  /** The call as it stands in the frame's method, unless it is made through a callback. */
  final Expression.@Nullable Call source;

  /** What {@link Dispatcher} has found. */
  @Nullable List<Target> targets;

  private final IntFunction<List<Value>> operands;

  Invocation(
      MethodRef method,
      Frame frame,
      int line,
      Expression.@Nullable Call source,
      IntFunction<List<Value>> operands) {
    this.method = method;
    this.frame = frame;
    this.line = line;
    this.source = source;
    this.operands = operands;
  }

  /** A call that a library makes on an object that it is given here. */
  Invocation callback(MethodRef called, Value receiver) {
    return new Invocation(
        called, frame, line, null, index -> index == 0 ? List.of(receiver) : List.of());
  }

  /** The possible receivers. A static method and a constructor have none. */
  List<Value> receiver() {
    return method.hasReceiver() ? orUnknown(operands.apply(0), method.owner()) : List.of();
  }

  List<Value> argument(int index) {
    if (index >= method.parameters().size()) {
      return List.of();
    }
    String type = method.parameters().get(index);
    return KnownTypes.isPlainValue(type)
        ? List.of()
        : orUnknown(operands.apply(method.hasReceiver() ? index + 1 : index), type);
  }

  List<List<Value>> arguments() {
    List<List<Value>> all = new ArrayList<>();
    for (int i = 0; i < method.parameters().size(); i++) {
      all.add(argument(i));
    }
    return all;
  }

  /** The possible values of the receiver and of all arguments. */
  List<Value> operands() {
    List<Value> all = new ArrayList<>(receiver());
    arguments().forEach(all::addAll);
    return all;
  }

  /** The operands as the source has them, which shows constants. */
  List<Expression> sourceOperands() {
    return source == null ? List.of() : source.operands();
  }

  private static List<Value> orUnknown(List<Value> values, String type) {
    return values.isEmpty() ? List.of(new Value.Unknown(type)) : values;
  }
}
