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
    return site -> {
      Cached terms = site.find(Cached.class);
      if (terms == null) {
        return null;
      }
      requireUsable(beans, site);
      if (site.method().getReturnType() == void.class) {
        throw site.wrong("returns nothing to cache; return the value, or remove @Cached");
      } else if (!writesAt(site).isEmpty()) {
        throw site.wrong("would skip its write at a hit; remove @Cached or @Invalidates");
      } else if (Stream.of(TccBranch.class, SagaStep.class, Serves.class)
          .anyMatch(handler -> site.find(handler) != null)) {
        throw site.wrong("is a handler, whose work a hit would skip; remove @Cached");
      }
      return new CachedInterceptor(site, terms, beans);
    };
  }

  public static MethodAdvisor.Rule writes(ConfigurableListableBeanFactory beans) {
    return site -> {
      List<Invalidates> terms = writesAt(site);
      if (terms.isEmpty()) {
        return null;
      }
      requireUsable(beans, site);
      return new InvalidatesInterceptor(site, terms, beans);
    };
  }

  /** Opens a method's caches, so that this instance serves their invalidations from its start. */
  public static void open(ConfigurableListableBeanFactory beans, BeanMethod site) {
    writesAt(site).forEach(terms -> open(beans, site, terms.cache()));
    Cached terms = site.find(Cached.class);
    if (terms != null) {
      Class<?> held = open(beans, site, terms.cache()).getGeneric(0).resolve();
      Class<?> returned = CachedInterceptor.valueClass(site);
      if (held != null && !ClassUtils.isAssignable(returned, held)) {
        throw site.wrong(
            "returns a %s, and cache \"%s\" holds a %s; give it a cache of its own"
                .formatted(returned.getSimpleName(), terms.cache(), held.getSimpleName()));
      }
    }
  }

  private static ResolvableType open(
      ConfigurableListableBeanFactory beans, BeanMethod site, String name) {
    Class<?> type = ClassUtils.resolveClassName(CACHE, beans.getBeanClassLoader());
    if (!beans.containsBean(name) || !type.isInstance(beans.getBean(name))) {
      throw site.wrong(
          "names the cache \"%s\"; define a bean of that name that is an %s"
              .formatted(name, CACHE));
    }
    return beans.containsBeanDefinition(name)
        ? beans.getMergedBeanDefinition(name).getResolvableType().as(type)
        : ResolvableType.NONE;
  }

  private static List<Invalidates> writesAt(BeanMethod site) {
    return List.copyOf(
        AnnotatedElementUtils.findMergedRepeatableAnnotations(site.method(), Invalidates.class));
  }

  private static void requireUsable(ConfigurableListableBeanFactory beans, BeanMethod site) {
    site.requireProxy();
    if (!ClassUtils.isPresent(CACHE, beans.getBeanClassLoader())) {
      throw site.wrong("uses a cache; add io.entente:entente-cache to the class path");
    } else if (site.returnsEarly()) {
      throw site.wrong(
          "returns a %s, so the cache cannot tell when its work is done; return the value itself"
              .formatted(site.method().getReturnType().getSimpleName()));
    }
  }
}
