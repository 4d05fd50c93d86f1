package io.entente.spring.internal.config;

import io.entente.protocol.internal.Text;
import io.entente.spring.GlobalTransactional;
import io.entente.spring.OutsideTransaction;
import io.entente.spring.internal.advice.SetUpException;
import io.entente.spring.internal.undo.SurveySources;
import java.lang.reflect.AnnotatedElement;
import java.util.stream.Stream;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.util.ReflectionUtils;

/** The survey, which takes the place of the whole starter. */
@AutoConfiguration
@WhenOn("entente.undo.survey")
@EnableConfigurationProperties(EntenteProperties.class)
public final class SurveyAutoConfiguration {
  @Bean
  static SurveySources ententeSurveySources(ConfigurableApplicationContext context) {
    EntenteProperties.Undo undo =
        Binder.get(context.getEnvironment())
            .bindOrCreate("entente.undo", EntenteProperties.Undo.class);
    return new SurveySources(
        context, undo.exclude(), source -> ResolvedSettings.undoOptions(undo, source).survey());
  }

  /** With no coordinator the annotations would do nothing, and nobody would notice. */
  @Bean
  SmartInitializingSingleton ententeSurveyCheck(ListableBeanFactory beans) {
    return () -> {
      for (String name : beans.getBeanDefinitionNames()) {
        Class<?> type = beans.getType(name, false);
        if (type != null && !type.getName().startsWith("org.springframework.")) {
          Stream.<AnnotatedElement>concat(
                  Stream.of(type), Stream.of(ReflectionUtils.getUniqueDeclaredMethods(type)))
              .forEach(element -> refuseAnnotations(name, element));
        }
      }
    };
  }

  private static void refuseAnnotations(String bean, AnnotatedElement element) {
    for (MergedAnnotation<?> annotation :
        MergedAnnotations.from(element, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY)) {
      Class<?> type = annotation.getType();
      if (type.getPackageName().equals(GlobalTransactional.class.getPackageName())
          && type != OutsideTransaction.class) {
        throw new SetUpException(
            "entente.undo.survey turns the rest of Entente off, so @"
                + type.getSimpleName()
                + " in bean "
                + Text.quote(bean)
                + " would do nothing; remove the setting or the annotation");
      }
    }
  }
}
