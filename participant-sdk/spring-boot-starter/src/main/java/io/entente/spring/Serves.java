package io.entente.spring;

import io.entente.sdk.Action;
import io.entente.sdk.Barrier;
import io.entente.sdk.CallHandler;
import io.entente.sdk.RangeTask;
import io.entente.sdk.Step;
import io.entente.sdk.Tcc;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Names the resource of a bean that is a {@link Tcc}, a {@link Step}, an {@link Action}, a {@link
 * RangeTask} or a {@link CallHandler}, on its class or its {@code @Bean} method. Without it, the
 * name is {@code application.beanName}.
 *
 * <p>On any other method, it serves that method as an action, such as a message's consumer. Its
 * parameters are as with {@link TccBranch}. A direct call to it is an ordinary Java call.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface Serves {
  /** The resource's name, such as "orders.paid". */
  String value();

  /**
   * The name of the {@link Barrier} bean. Default: "ententeBarrier", on the primary data source. A
   * {@link CallHandler} has none.
   */
  String barrier() default "";

  /** As {@link Action#allowsGroupCommit}, for a method. A bean overrides that method itself. */
  boolean groupCommit() default false;
}
