package io.entente.spring;

import io.entente.sdk.Barrier;
import io.entente.sdk.Tcc;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a method a saga's step, which takes effect at once. The rest is as with {@link TccBranch}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface SagaStep {
  /** The resource's name, such as "hotel.book". */
  String value();

  /** The name of the method that undoes the step. */
  String compensate() default "compensate";

  /** As {@link Tcc#hasOutsideEffects}. The result that the undo then gets may be null. */
  boolean outsideEffects() default false;

  /** As {@link Tcc#allowsGroupCommit}. */
  boolean groupCommit() default false;

  /**
   * The name of the {@link Barrier} bean. Default: "ententeBarrier", on the primary data source.
   */
  String barrier() default "";
}
