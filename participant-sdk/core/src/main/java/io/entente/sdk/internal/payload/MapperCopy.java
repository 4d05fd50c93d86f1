package io.entente.sdk.internal.payload;

import com.fasterxml.jackson.databind.ObjectMapper;

/** A copy to add modules to. {@link ObjectMapper#copy} throws for most subclasses. */
final class MapperCopy extends ObjectMapper {
  MapperCopy(ObjectMapper original) {
    super(original);
  }
}
