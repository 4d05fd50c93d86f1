package io.entente.spring.internal.config;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.type.AnnotatedTypeMetadata;

/**
 * Reads a switch as the properties do. To Boot's own condition, "off" is on, or else "on" is off.
 */
@Retention(RetentionPolicy.RUNTIME)
@Conditional(WhenOn.Check.class)
@interface WhenOn {
  String value();

  boolean byDefault() default false;

  /** Whether it holds when the switch is off instead. */
  boolean negated() default false;

  /** The condition. */
  final class Check implements Condition {
    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
      MergedAnnotation<WhenOn> terms = metadata.getAnnotations().get(WhenOn.class);
      return Binder.get(context.getEnvironment())
              .bind(terms.getString("value"), Boolean.class)
              .orElse(terms.getBoolean("byDefault"))
          != terms.getBoolean("negated");
    }
  }
}
