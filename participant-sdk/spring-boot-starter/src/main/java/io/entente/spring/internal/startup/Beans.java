package io.entente.spring.internal.startup;

import io.entente.spring.internal.advice.Mocks;
import io.entente.spring.internal.propagation.Carrier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.ClassUtils;

/** The application's beans as they are now. Nothing here creates one. */
final class Beans {
  private final ConfigurableListableBeanFactory factory;
  private final Map<String, Class<?>> classes;
  private final List<Carrier> carriers;
  private final Map<Class<?>, List<Value>> byType = new HashMap<>();
  private final Set<Value> singletons = new HashSet<>();

  Beans(
      ConfigurableListableBeanFactory factory,
      Map<String, Class<?>> classes,
      List<Carrier> carriers) {
    this.factory = factory;
    this.carriers = carriers;
    this.classes = classes;
    for (String name : classes.keySet()) {
      if (value(name) instanceof Value.Live live) {
        singletons.add(live);
        singletons.add(new Value.Live(unwrap(live.object())));
      }
    }
  }

  /** The bean as other beans get it. */
  Value value(String name) {
    Object bean = factory.getSingleton(name);
    return bean == null || bean instanceof FactoryBean<?>
        ? new Value.Instance(Objects.requireNonNull(classes.get(name)), true)
        : new Value.Live(bean);
  }

  /** The bean as its own methods see it. */
  Value self(String name) {
    Class<?> type = Objects.requireNonNull(classes.get(name));
    Object target = value(name) instanceof Value.Live live ? unwrap(live.object()) : null;
    return type.isInstance(target) && target != null && !(target instanceof Advised)
        ? new Value.Live(target)
        : new Value.Instance(type, false);
  }

  List<Value> ofType(Class<?> type) {
    return byType.computeIfAbsent(
        type,
        wanted -> {
          List<Value> found = new ArrayList<>();
          classes.forEach(
              (name, each) -> {
                if (wanted.isAssignableFrom(each)) {
                  found.add(value(name));
                }
              });
          return found;
        });
  }

  boolean isSingleton(Value value) {
    return singletons.contains(value);
  }

  boolean hasSingletonOf(Class<?> type) {
    return ofType(type).stream().anyMatch(Value.Live.class::isInstance);
  }

  /** Whether the object takes the transaction along, or stands in for one that would. */
  boolean carries(Object candidate) {
    Object target = unwrap(candidate);
    // What is still a proxy stands for a lazy or a scoped bean, and a call to it would create that.
    return target instanceof Advised
        || carriers.stream().anyMatch(each -> each.carries(candidate) || each.carries(target))
        || isMock(new Value.Live(target));
  }

  /** The object behind its proxies, as far as those have a fixed target. */
  static Object unwrap(Object bean) {
    Object target = AopProxyUtils.getSingletonTarget(bean);
    return target == null ? bean : unwrap(target);
  }

  static Class<?> userClass(Class<?> type) {
    return type.getName().contains("$MockitoMock$") && type.getSuperclass() != Object.class
        ? type.getSuperclass()
        : ClassUtils.getUserClass(type);
  }

  /** Mockito takes a second to load, so ask this only about what would otherwise be reported. */
  boolean isMock(Value value) {
    ClassLoader loader = factory.getBeanClassLoader();
    return value instanceof Value.Live live
        && Mocks.isMock(unwrap(live.object()), loader)
        && !Mocks.isSpy(unwrap(live.object()), loader);
  }
}
