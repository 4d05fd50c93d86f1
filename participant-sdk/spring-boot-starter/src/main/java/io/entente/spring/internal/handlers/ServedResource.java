package io.entente.spring.internal.handlers;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.protocol.internal.Text;
import io.entente.sdk.Action;
import io.entente.sdk.Barrier;
import io.entente.sdk.CallHandler;
import io.entente.sdk.Entente;
import io.entente.sdk.RangeTask;
import io.entente.sdk.Resource;
import io.entente.sdk.Step;
import io.entente.sdk.Tcc;
import io.entente.spring.Serves;
import io.entente.spring.internal.advice.BeanMethod;
import io.entente.spring.internal.advice.RuntimeTypeToken;
import io.entente.spring.internal.advice.SetUpException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/**
 * One resource of the application's.
 *
 * @param origin its bean or its method, for messages
 * @param barrier the name of its barrier's bean, or empty for the default
 * @param undoable whether it is a Try or a step
 * @param serve asks for the barrier only if it needs one, since that takes a data source
 */
record ServedResource(
    String resource,
    String origin,
    String barrier,
    boolean undoable,
    BiConsumer<Entente, Supplier<Barrier>> serve) {
  private static final Set<String> PHASES =
      Set.of("reserve", "confirm", "cancel", "run", "compensate");
  private static final Set<String> RANGE_PHASES = Set.of("keys", "run");

  /** The SDK's interfaces that the class has, of those that make a bean a resource. */
  static List<Class<?>> kinds(Class<?> type) {
    return Stream.<Class<?>>of(CallHandler.class, RangeTask.class, Tcc.class, Action.class)
        .filter(kind -> kind.isAssignableFrom(type))
        .toList();
  }

  /** A bean that implements one of the SDK's interfaces, which also gives its types. */
  @SuppressWarnings("unchecked") // The resource reads JSON as the types that the bean declares.
  static ServedResource ofBean(
      String name, ConfigurableListableBeanFactory beans, String application, ObjectMapper mapper) {
    Object bean = beans.getBean(name);
    Class<?> type = AopProxyUtils.ultimateTargetClass(bean);
    Serves serves = servesOn(name, beans);
    HandlerRules rules = new HandlerRules(beans, serves == null ? "" : serves.barrier());
    Class<?> kind = kinds(bean.getClass()).get(0);
    if (kind == CallHandler.class) {
      checkService(name, type, rules);
    } else if (kind == RangeTask.class && kinds(type).size() > 1) {
      throw new SetUpException(
          "bean "
              + Text.quote(name)
              + " is both a RangeTask and another handler; make it two beans");
    } else {
      Set<String> phases = kind == RangeTask.class ? RANGE_PHASES : PHASES;
      BeanMethod.all(type).stream()
          .filter(beanMethod -> phases.contains(beanMethod.method().getName()))
          .forEach(
              beanMethod -> {
                rules.requireBehindBarrier(beanMethod);
                rules.requireUnguarded(beanMethod);
              });
    }
    Type declared =
        beans.containsBeanDefinition(name)
            ? beans.getMergedBeanDefinition(name).getResolvableType().getType()
            : type;
    JavaType[] types =
        Stream.of(declared, type)
            .filter(each -> each instanceof Class || each instanceof ParameterizedType)
            .map(
                each ->
                    mapper.getTypeFactory().findTypeParameters(mapper.constructType(each), kind))
            .filter(found -> found.length == 2 && !found[0].isJavaLangObject())
            .findFirst()
            .orElseThrow(
                () ->
                    new SetUpException(
                        "bean "
                            + Text.quote(name)
                            + " does not say what its input is; declare it as "
                            + kind.getSimpleName()
                            + "<Input, Result>, with JsonNode for any JSON"));

    Resource<@Nullable Object, @Nullable Object> resource =
        Resource.of(
            serves == null ? application + "." + name : serves.value(),
            new RuntimeTypeToken(types[0]),
            new RuntimeTypeToken(types[1]));
    return new ServedResource(
        resource.name(),
        "bean " + Text.quote(name),
        rules.barrier(),
        bean instanceof Tcc || bean instanceof Step,
        (client, barrier) -> {
          if (bean instanceof CallHandler) {
            client.serveCalls(resource, (CallHandler<@Nullable Object, @Nullable Object>) bean);
          } else if (bean instanceof RangeTask) {
            client.serve(
                resource, (RangeTask<@Nullable Object, @Nullable Object>) bean, barrier.get());
          } else if (bean instanceof Tcc) {
            client.serve(resource, (Tcc<@Nullable Object, @Nullable Object>) bean, barrier.get());
          } else {
            client.serve(
                resource, (Action<@Nullable Object, @Nullable Object>) bean, barrier.get());
          }
        });
  }

  private static @Nullable Serves servesOn(String name, ConfigurableListableBeanFactory beans) {
    Serves serves = beans.findAnnotationOnBean(name, Serves.class);
    if (serves != null && serves.groupCommit()) {
      throw new SetUpException(
          "bean "
              + Text.quote(name)
              + " has groupCommit in @Serves, which is for methods; override allowsGroupCommit() instead");
    }
    return serves;
  }

  private static void checkService(String name, Class<?> type, HandlerRules rules) {
    if (kinds(type).size() > 1) {
      throw new SetUpException(
          "bean "
              + Text.quote(name)
              + " is both a CallHandler and a part of transactions; make it two beans");
    } else if (!rules.barrier().isEmpty()) {
      throw new SetUpException(
          "bean "
              + Text.quote(name)
              + " is a CallHandler, which passes no barrier; remove that from @Serves");
    }
    BeanMethod.all(type).stream()
        .filter(beanMethod -> beanMethod.method().getName().equals("call"))
        .forEach(rules::requireUnguarded);
  }
}
