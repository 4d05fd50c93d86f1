package io.entente.spring.internal.startup.flow;

import io.entente.spring.internal.startup.bytecode.Expression;
import io.entente.spring.internal.startup.bytecode.MethodRef;
import org.jspecify.annotations.Nullable;

/** What is known of an object that an expression may give. */
public sealed interface AbstractValue {
  /** Its class, or the nearest supertype that is known. */
  String typeName();

  /** Some object of this type or of a subtype. */
  record Unknown(String typeName) implements AbstractValue {}

  /** An object that exists now. Its own {@code equals} and {@code hashCode} are never called. */
  record Live(Object object) implements AbstractValue {
    @Override
    public String typeName() {
      return object.getClass().getName();
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Live live && live.object == object;
    }

    @Override
    public int hashCode() {
      return System.identityHashCode(object);
    }
  }

  /**
   * An object of exactly this class that does not exist yet, such as a lazy bean.
   *
   * @param proxied whether calls to it go through Spring's proxy
   */
  record Instance(Class<?> type, boolean proxied) implements AbstractValue {
    @Override
    public String typeName() {
      return type.getName();
    }
  }

  /** The result of a constructor, or of a method whose code is not read. */
  record Result(CallSite call) implements AbstractValue {
    @Override
    public String typeName() {
      return call.method.result();
    }

    public boolean isNew() {
      return call.method.kind() == MethodRef.Kind.NEW;
    }
  }

  /** A lambda or a method reference, with the frame whose values it has captured. */
  record Closure(Expression.Lambda lambda, CallFrame frame) implements AbstractValue {
    @Override
    public String typeName() {
      return lambda.type();
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean equals(@Nullable Object other) {
      return other instanceof Closure closure && closure.lambda == lambda && closure.frame == frame;
    }

    @Override
    public int hashCode() {
      return 31 * System.identityHashCode(lambda) + frame.hashCode();
    }
  }
}
