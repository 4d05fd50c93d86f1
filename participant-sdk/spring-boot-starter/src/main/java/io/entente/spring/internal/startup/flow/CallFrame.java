package io.entente.spring.internal.startup.flow;

import io.entente.spring.internal.startup.bytecode.Expression;
import io.entente.spring.internal.startup.bytecode.MethodCode;
import java.util.IdentityHashMap;
import java.util.List;

/**
 * A method together with what is known of its arguments. {@link CallFrames} makes each only once.
 */
public final class CallFrame {
  public final MethodCode method;

  /** The possible values of each argument, {@code this} first. An empty list is an unknown one. */
  public final List<List<AbstractValue>> arguments;

  /** How deeply the arguments nest other frames. */
  final int depth;

  /** The expressions that have been evaluated here. */
  final IdentityHashMap<Expression, List<AbstractValue>> values = new IdentityHashMap<>(4);

  final IdentityHashMap<Expression.Call, CallSite> invocations = new IdentityHashMap<>(4);

  CallFrame(MethodCode method, List<List<AbstractValue>> arguments, int depth) {
    this.method = method;
    this.arguments = arguments;
    this.depth = depth;
  }

  public List<AbstractValue> receiver() {
    return method.isStatic() ? List.of() : arguments.get(0);
  }
}
