package io.entente.spring;

import io.entente.sdk.Barrier;
import io.entente.sdk.Branch;
import io.entente.sdk.Tcc;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a method the Try of a resource. A call to it adds a branch to the caller's global
 * transaction, and runs it behind the barrier, in a local transaction of its own.
 *
 * <p>The confirm and cancel methods are in the same class. They take the same parameters, and then,
 * if they want it, the Try's result. Any of the three may also take a {@link Branch}; callers pass
 * null for it. Arguments and results travel as JSON, since phase two may run on another instance.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface TccBranch {
  /** The resource's name, such as "stock.reserve". */
  String value();

  /** The name of the method that makes the reservation final. */
  String confirm() default "confirm";

  /** The name of the method that releases the reservation. */
  String cancel() default "cancel";

  /** As {@link Tcc#hasOutsideEffects}. The result that the undo then gets may be null. */
  boolean outsideEffects() default false;

  /** As {@link Tcc#allowsGroupCommit}. */
  boolean groupCommit() default false;

  /**
   * The name of the {@link Barrier} bean. Default: "ententeBarrier", on the primary data source.
   */
  String barrier() default "";
}
