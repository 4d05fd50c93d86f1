package io.entente.spring.internal.startup.flow;

import io.entente.spring.internal.advice.Mocks;
import io.entente.spring.internal.propagation.CarrierRecognizer;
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
public final class LiveBeans {
  private final ConfigurableListableBeanFactory factory;
  private final Map<String, Class<?>> classes;
  private final List<CarrierRecognizer> carriers;
  private final Map<Class<?>, List<AbstractValue>> byType = new HashMap<>();
  private final Set<AbstractValue> singletons = new HashSet<>();

  public LiveBeans(
      ConfigurableListableBeanFactory factory,
      Map<String, Class<?>> classes,
      List<CarrierRecognizer> carriers) {
    this.factory = factory;
    this.carriers = carriers;
    this.classes = classes;
    for (String name : classes.keySet()) {
      if (value(name) instanceof AbstractValue.Live live) {
        singletons.add(live);
        singletons.add(new AbstractValue.Live(unwrap(live.object())));
      }
    }
  }

  /** The bean as other beans get it. */
  AbstractValue value(String name) {
    Object bean = factory.getSingleton(name);
    return bean == null || bean instanceof FactoryBean<?>
        ? new AbstractValue.Instance(Objects.requireNonNull(classes.get(name)), true)
        : new AbstractValue.Live(bean);
  }

  /** The bean as its own methods see it. */
  public AbstractValue self(String name) {
    Class<?> type = Objects.requireNonNull(classes.get(name));
    Object target = value(name) instanceof AbstractValue.Live live ? unwrap(live.object()) : null;
    return type.isInstance(target) && target != null && !(target instanceof Advised)
        ? new AbstractValue.Live(target)
        : new AbstractValue.Instance(type, false);
  }

  public List<AbstractValue> ofType(Class<?> type) {
    return byType.computeIfAbsent(
        type,
        wanted -> {
          List<AbstractValue> found = new ArrayList<>();
          classes.forEach(
              (name, each) -> {
                if (wanted.isAssignableFrom(each)) {
                  found.add(value(name));
                }
              });
          return found;
        });
  }

  public boolean isSingleton(AbstractValue value) {
    return singletons.contains(value);
  }

  boolean hasSingletonOf(Class<?> type) {
    return ofType(type).stream().anyMatch(AbstractValue.Live.class::isInstance);
  }

  /** Whether the object takes the transaction along, or stands in for one that would. */
  public boolean carries(Object candidate) {
    Object target = unwrap(candidate);
    // What is still a proxy stands for a lazy or a scoped bean, and a call to it would create that.
    return target instanceof Advised
        || carriers.stream().anyMatch(each -> each.carries(candidate) || each.carries(target))
        || isMock(new AbstractValue.Live(target));
  }

  /** The object behind its proxies, as far as those have a fixed target. */
  public static Object unwrap(Object bean) {
    Object target = AopProxyUtils.getSingletonTarget(bean);
    return target == null ? bean : unwrap(target);
  }

  public static Class<?> userClass(Class<?> type) {
    return type.getName().contains("$MockitoMock$") && type.getSuperclass() != Object.class
        ? type.getSuperclass()
        : ClassUtils.getUserClass(type);
  }

  /** Mockito takes a second to load, so ask this only about what would otherwise be reported. */
  public boolean isMock(AbstractValue value) {
    ClassLoader loader = factory.getBeanClassLoader();
    return value instanceof AbstractValue.Live live
        && Mocks.isMock(unwrap(live.object()), loader)
        && !Mocks.isSpy(unwrap(live.object()), loader);
  }
}
