package io.entente.spring.internal.startup.bytecode;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a reference in a method comes from. Expressions share their parts, so compare them by
 * identity. Types are named as by {@link Class#getName}.
 */
public sealed interface Expression {
  /** A primitive or null. */
  enum None implements Expression {
    INSTANCE
  }

  /** An object of which the bytecode tells only the type. */
  record Untraced(String type) implements Expression {}

  /** A string constant. */
  record Text(String text) implements Expression {}

  /** A parameter. In an instance method, the first is {@code this}. */
  record Argument(int index, String type) implements Expression {}

  /** A checked cast. */
  record Cast(Expression value, String type) implements Expression {}

  /** A field's value. A static field has no holder. */
  record FieldRead(String owner, String name, String type, @Nullable Expression holder)
      implements Expression {}

  /** A call and its result. The operands begin with the receiver, if there is one. */
  record Call(MethodRef method, List<Expression> operands, int line) implements Expression {}

  /** A lambda or a method reference, which implements {@code type.name} by calling {@code body}. */
  record Lambda(String type, String name, MethodRef body, List<Expression> captured, int line)
      implements Expression {}

  /** One of several, depending on the branch that was taken. */
  record Either(List<Expression> choices) implements Expression {}
}
