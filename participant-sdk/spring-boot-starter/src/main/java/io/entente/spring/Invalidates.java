package io.entente.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks cache keys before the method runs, and has their entries cleared when its transaction has
 * ended, even if this process dies. That is the global transaction if there is one, and otherwise
 * the local one, on the {@link TransactionalOutbox}'s data source. With neither, the call is
 * refused. It needs {@code io.entente:entente-cache}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
@Repeatable(Invalidates.Several.class)
public @interface Invalidates {
  /** The name of a bean that is an {@code io.entente.cache.Cache}. */
  String cache();

  /**
   * An expression over the arguments. It gives one key, as {@code "#id"} does, or a collection or
   * an array of them, as <code>"{#from, #to}"</code> does.
   */
  String key();

  /** What the compiler makes of several on one method. */
  @Documented
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.METHOD)
  @interface Several {
    /** The annotations. */
    Invalidates[] value();
  }
}
