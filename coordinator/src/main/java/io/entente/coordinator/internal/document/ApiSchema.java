package io.entente.coordinator.internal.document;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Names a document in openapi.yaml. One without a name is described wherever it is used. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface ApiSchema {
  /** Generated clients name their classes after it. */
  String value();
}
