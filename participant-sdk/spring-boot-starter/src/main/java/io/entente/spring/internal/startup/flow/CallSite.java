package io.entente.spring.internal.startup.flow;

import io.entente.spring.internal.startup.bytecode.Expression;
import io.entente.spring.internal.startup.bytecode.KnownTypes;
import io.entente.spring.internal.startup.bytecode.MethodRef;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A call in a frame. Its operands are evaluated when they are asked for. */
public final class CallSite {
  public final MethodRef method;
  public final CallFrame frame;
  public final int line;

  /** The call as it stands in the frame's method, unless it is made through a callback. */
  public final Expression.@Nullable Call source;

  /** What {@link CallResolver} has found. */
  @Nullable List<Callee> targets;

  private final IntFunction<List<AbstractValue>> operands;

  CallSite(
      MethodRef method,
      CallFrame frame,
      int line,
      Expression.@Nullable Call source,
      IntFunction<List<AbstractValue>> operands) {
    this.method = method;
    this.frame = frame;
    this.line = line;
    this.source = source;
    this.operands = operands;
  }

  /** A call that a library makes on an object that it is given here. */
  CallSite callback(MethodRef called, AbstractValue receiver) {
    return new CallSite(
        called, frame, line, null, index -> index == 0 ? List.of(receiver) : List.of());
  }

  /** The possible receivers. A static method and a constructor have none. */
  public List<AbstractValue> receiver() {
    return method.hasReceiver() ? orUnknown(operands.apply(0), method.owner()) : List.of();
  }

  public List<AbstractValue> argument(int index) {
    if (index >= method.parameters().size()) {
      return List.of();
    }
    String type = method.parameters().get(index);
    return KnownTypes.isPlainValue(type)
        ? List.of()
        : orUnknown(operands.apply(method.hasReceiver() ? index + 1 : index), type);
  }

  public List<List<AbstractValue>> arguments() {
    List<List<AbstractValue>> all = new ArrayList<>();
    for (int i = 0; i < method.parameters().size(); i++) {
      all.add(argument(i));
    }
    return all;
  }

  /** The possible values of the receiver and of all arguments. */
  public List<AbstractValue> operands() {
    List<AbstractValue> all = new ArrayList<>(receiver());
    arguments().forEach(all::addAll);
    return all;
  }

  /** The operands as the source has them, which shows constants. */
  public List<Expression> sourceOperands() {
    return source == null ? List.of() : source.operands();
  }

  private static List<AbstractValue> orUnknown(List<AbstractValue> values, String type) {
    return values.isEmpty() ? List.of(new AbstractValue.Unknown(type)) : values;
  }
}
