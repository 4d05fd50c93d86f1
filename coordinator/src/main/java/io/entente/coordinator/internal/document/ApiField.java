package io.entente.coordinator.internal.document;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * What openapi.yaml says of a field beyond its Java type and its Javadoc. It only describes: the
 * code that reads the document does the checking.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface ApiField {
  /** Whether a request must have it. A field of an answer is there unless Jackson leaves it out. */
  boolean required() default false;

  /** The type that a string or raw JSON stands for. In a list, it is that of the items. */
  Class<?> as() default void.class;

  /** The name under which its schema is shared. */
  String schema() default "";

  /** All the values that it may have. */
  String[] choices() default {};

  /** The least number. */
  double min() default Double.NaN;

  /** The greatest number, or the most characters of a string. */
  double max() default Double.NaN;

  /** What its absence means, as YAML. */
  String byDefault() default "";
}
