package io.entente.spring.internal.cache;

import io.entente.spring.Cached;
import io.entente.spring.Invalidates;
import io.entente.spring.SagaStep;
import io.entente.spring.Serves;
import io.entente.spring.TccBranch;
import io.entente.spring.internal.advice.BeanMethod;
import io.entente.spring.internal.advice.MethodAdvisor;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ClassUtils;

/** Finds the cache's annotations, and refuses those that cannot work. */
public final class CacheRules {
  private static final String CACHE = "io.entente.cache.Cache";

  private CacheRules() {}

  public static MethodAdvisor.Rule reads(ConfigurableListableBeanFactory beans) {
    return beanMethod -> {
      Cached terms = beanMethod.find(Cached.class);
      if (terms == null) {
        return null;
      }
      requireUsable(beans, beanMethod);
      if (beanMethod.method().getReturnType() == void.class) {
        throw beanMethod.wrong("returns nothing to cache; return the value, or remove @Cached");
      } else if (!writesAt(beanMethod).isEmpty()) {
        throw beanMethod.wrong("would skip its write at a hit; remove @Cached or @Invalidates");
      } else if (Stream.of(TccBranch.class, SagaStep.class, Serves.class)
          .anyMatch(handler -> beanMethod.find(handler) != null)) {
        throw beanMethod.wrong("is a handler, whose work a hit would skip; remove @Cached");
      }
      return new CachedInterceptor(beanMethod, terms, beans);
    };
  }

  public static MethodAdvisor.Rule writes(ConfigurableListableBeanFactory beans) {
    return beanMethod -> {
      List<Invalidates> terms = writesAt(beanMethod);
      if (terms.isEmpty()) {
        return null;
      }
      requireUsable(beans, beanMethod);
      return new InvalidatesInterceptor(beanMethod, terms, beans);
    };
  }

  /** Opens a method's caches, so that this instance serves their invalidations from its start. */
  public static void open(ConfigurableListableBeanFactory beans, BeanMethod beanMethod) {
    writesAt(beanMethod).forEach(terms -> open(beans, beanMethod, terms.cache()));
    Cached terms = beanMethod.find(Cached.class);
    if (terms != null) {
      Class<?> held = open(beans, beanMethod, terms.cache()).getGeneric(0).resolve();
      Class<?> returned = CachedInterceptor.valueClass(beanMethod);
      if (held != null && !ClassUtils.isAssignable(returned, held)) {
        throw beanMethod.wrong(
            "returns a %s, and cache \"%s\" holds a %s; give it a cache of its own"
                .formatted(returned.getSimpleName(), terms.cache(), held.getSimpleName()));
      }
    }
  }

  private static ResolvableType open(
      ConfigurableListableBeanFactory beans, BeanMethod beanMethod, String name) {
    Class<?> type = ClassUtils.resolveClassName(CACHE, beans.getBeanClassLoader());
    if (!beans.containsBean(name) || !type.isInstance(beans.getBean(name))) {
      throw beanMethod.wrong(
          "names the cache \"%s\"; define a bean of that name that is an %s"
              .formatted(name, CACHE));
    }
    return beans.containsBeanDefinition(name)
        ? beans.getMergedBeanDefinition(name).getResolvableType().as(type)
        : ResolvableType.NONE;
  }

  private static List<Invalidates> writesAt(BeanMethod beanMethod) {
    return List.copyOf(
        AnnotatedElementUtils.findMergedRepeatableAnnotations(
            beanMethod.method(), Invalidates.class));
  }

  private static void requireUsable(ConfigurableListableBeanFactory beans, BeanMethod beanMethod) {
    beanMethod.requireProxy();
    if (!ClassUtils.isPresent(CACHE, beans.getBeanClassLoader())) {
      throw beanMethod.wrong("uses a cache; add io.entente:entente-cache to the class path");
    } else if (beanMethod.returnsEarly()) {
      throw beanMethod.wrong(
          "returns a %s, so the cache cannot tell when its work is done; return the value itself"
              .formatted(beanMethod.method().getReturnType().getSimpleName()));
    }
  }
}
