package io.entente.spring.internal.startup;

import java.util.IdentityHashMap;
import java.util.List;

/** A method together with what is known of its arguments. {@link Frames} makes each only once. */
final class Frame {
  final MethodCode method;

  /** The possible values of each argument, {@code this} first. An empty list is an unknown one. */
  final List<List<Value>> arguments;

  /** How deeply the arguments nest other frames. */
  final int depth;

  /** The expressions that have been evaluated here. */
  final IdentityHashMap<Expression, List<Value>> values = new IdentityHashMap<>(4);

  final IdentityHashMap<Expression.Call, Invocation> invocations = new IdentityHashMap<>(4);

  Frame(MethodCode method, List<List<Value>> arguments, int depth) {
    this.method = method;
    this.arguments = arguments;
    this.depth = depth;
  }

  List<Value> receiver() {
    return method.isStatic() ? List.of() : arguments.get(0);
  }
}
