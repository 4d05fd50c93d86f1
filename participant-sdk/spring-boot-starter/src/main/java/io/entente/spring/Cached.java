package io.entente.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Returns the cached value, or runs the method and stores what it returns. Null, or an empty {@code
 * Optional}, is an absent row. A call from inside a local transaction gets hits but stores nothing,
 * since it may see uncommitted or old rows. It needs {@code io.entente:entente-cache}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Cached {
  /** The name of a bean that is an {@code io.entente.cache.Cache}. */
  String cache();

  /** An expression over the arguments, such as {@code "#id"}. */
  String key();
}
