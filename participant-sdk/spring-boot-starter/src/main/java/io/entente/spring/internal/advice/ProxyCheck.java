package io.entente.spring.internal.advice;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.ClassUtils;

/** Refuses to start with an annotation that no call would ever pass through. */
public final class ProxyCheck {
  private ProxyCheck() {}

  /** Returns the methods that the advisor is for. */
  public static List<BeanMethod> verify(
      ConfigurableListableBeanFactory beans, MethodAdvisor advisor) {
    List<BeanMethod> all = new ArrayList<>();
    BeanClasses.of(beans)
        .forEach(
            (name, type) -> {
              List<BeanMethod> sites = advisor.sitesIn(type);
              if (!sites.isEmpty()
                  && beans.containsSingleton(name)
                  && !beans.isFactoryBean(name)
                  && !isMock(beans.getBean(name))) {
                sites.forEach(beanMethod -> verify(beans.getBean(name), beanMethod, advisor));
              }
              all.addAll(sites);
            });
    return all;
  }

  private static void verify(Object bean, BeanMethod beanMethod, MethodAdvisor advisor)
      throws SetUpException {
    if (!isAdvised(bean, advisor)) {
      throw beanMethod.wrong(
          "has no proxy, since its bean was made too early, or not by Spring; let no"
              + " BeanPostProcessor depend on it, or inject it there with @Lazy");
    } else if (AopUtils.isJdkDynamicProxy(bean)
        && Modifier.isPublic(beanMethod.method().getModifiers())
        && !ClassUtils.hasMethod(
            bean.getClass(),
            beanMethod.method().getName(),
            beanMethod.method().getParameterTypes())) {
      throw beanMethod.wrong(
          "is in none of the interfaces that its proxy has; add it to one, or set"
              + " spring.aop.proxy-target-class=true");
    }
  }

  private static boolean isAdvised(@Nullable Object bean, MethodAdvisor advisor) {
    return bean instanceof Advised proxy
        && (proxy.indexOf(advisor) >= 0
            || isAdvised(AopProxyUtils.getSingletonTarget(bean), advisor));
  }

  /** A test's mock takes a bean's place with no proxy. */
  private static boolean isMock(Object bean) {
    return !(bean instanceof Advised) && Mocks.isMock(bean, bean.getClass().getClassLoader());
  }
}
