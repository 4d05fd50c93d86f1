package io.entente.spring;

import io.entente.sdk.OutcomeUnknownException;
import io.entente.sdk.RolledBackException;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.transaction.annotation.Propagation;

/**
 * Runs a method in a global transaction. On a class, it stands for each method that is not private.
 *
 * <p>The transaction commits if the method returns and none of its branches has failed. Any
 * exception rolls it back, a checked one too, and then reaches the caller as it is. If the method
 * returns and the transaction does not commit, the caller gets {@link RolledBackException}. If the
 * coordinator cannot be heard, it gets {@link OutcomeUnknownException}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface GlobalTransactional {
  /**
   * An expression over the arguments that gives the xid, such as {@code "'order-' + #order.id"}.
   * Without one, each run has a new xid. It counts only where the method begins the transaction.
   */
  String xid() default "";

  /**
   * The time allowed until the decision, such as "30s", or a placeholder. Default: the
   * coordinator's.
   */
  String timeout() default "";

  /**
   * Labels to find the transaction by, and for rules to match, each as {@code name=value}. A value
   * with a {@code #} is an expression over the arguments, as in {@code "customer=#order.customer"}.
   * They count only where the method begins the transaction.
   */
  String[] labels() default {};

  /** What to do if there is a global transaction already, or none. {@code NESTED} is refused. */
  Propagation propagation() default Propagation.REQUIRED;

  /**
   * Exceptions that do not roll back. The transaction commits, and the caller gets the exception.
   */
  Class<? extends Throwable>[] noRollbackFor() default {};

  /**
   * Subclasses of {@link #noRollbackFor} that roll back all the same. The closest class decides.
   */
  Class<? extends Throwable>[] rollbackFor() default {};
}
