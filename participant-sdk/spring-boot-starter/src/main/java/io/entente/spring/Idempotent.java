package io.entente.spring;

import io.entente.sdk.idempotence.IdempotenceException;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs a method once for each key, and gives a repeated call the stored result. An exception frees
 * the key. The same key with another request is an {@link IdempotenceException}.
 *
 * <p>A method with a plain {@code @Transactional} commits together with its key, so after a crash
 * it simply runs again. So does one whose {@link GlobalTransactional} gives an xid. Any other may
 * have taken effect before the crash, and its key is refused as {@code ABANDONED}.
 *
 * <p>Inside a global transaction that rolls back, a transactional method's key becomes free again,
 * unless the method may do work that is declared to be outside.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Idempotent {
  /** An expression over the arguments, such as {@code "#payment.id"}. */
  String key();

  /**
   * What keeps this method's keys apart from others. Default: {@code Class.method}, so give it
   * before you rename either, or the stored keys are no longer found.
   */
  String name() default "";

  /** An expression for what a repeated call must match, as JSON. Default: all the arguments. */
  String request() default "";

  /**
   * Whether the method runs in a new local transaction that also stores the result, so that its
   * writes take effect exactly once. A plain {@code @Transactional} implies this, unless the
   * application has an {@code Idempotence} bean of its own.
   */
  boolean transactional() default false;

  /**
   * Whether a second run does no harm, so that the method may run again after a run that died or
   * did not learn its transaction's outcome, and after its caller's global transaction has rolled
   * back.
   */
  boolean repeatable() default false;
}
