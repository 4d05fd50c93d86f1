package io.entente.spring.internal.advice;

import com.fasterxml.jackson.core.type.TypeReference;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/** A type that is known only at run time, in the form that the SDK takes. */
public final class RuntimeTypeToken extends TypeReference<@Nullable Object> {
  private final Type type;

  public RuntimeTypeToken(Type type) {
    this.type = type;
  }

  @Override
  public Type getType() {
    return type;
  }
}
