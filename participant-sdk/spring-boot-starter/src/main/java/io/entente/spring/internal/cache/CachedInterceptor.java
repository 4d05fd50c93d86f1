package io.entente.spring.internal.cache;

import io.entente.cache.Cache;
import io.entente.spring.Cached;
import io.entente.spring.internal.advice.ArgumentExpression;
import io.entente.spring.internal.advice.BeanMethod;
import io.entente.spring.internal.advice.InterceptedCall;
import java.util.Optional;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.ResolvableType;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ObjectUtils;
import org.springframework.util.function.SingletonSupplier;

/** What {@link Cached} does at one method. */
final class CachedInterceptor implements MethodInterceptor {
  private final ArgumentExpression key;
  private final Supplier<Cache<Object>> cache;
  private final boolean optional;

  @SuppressWarnings("unchecked") // The start has checked it where the bean declares its type.
  CachedInterceptor(BeanMethod beanMethod, Cached terms, BeanFactory beans) {
    key = new ArgumentExpression(beanMethod, terms.key());
    cache = SingletonSupplier.of(() -> (Cache<Object>) beans.getBean(terms.cache(), Cache.class));
    optional = beanMethod.method().getReturnType() == Optional.class;
  }

  static Class<?> valueClass(BeanMethod beanMethod) {
    ResolvableType returned =
        ResolvableType.forMethodReturnType(beanMethod.method(), beanMethod.type());
    return (returned.toClass() == Optional.class ? returned.getGeneric(0) : returned).toClass();
  }

  @Override
  public @Nullable Object invoke(MethodInvocation call) throws Exception {
    String name = key.oneText(call.getArguments());
    Optional<Object> value;
    if (mayReadThePast()) {
      value = cache.get().get(name);
      if (value.isEmpty()) {
        return InterceptedCall.of(call);
      }
    } else {
      value = cache.get().get(name, () -> load(call));
    }
    return optional ? value : value.orElse(null);
  }

  private @Nullable Object load(MethodInvocation call) throws Exception {
    Object returned = InterceptedCall.of(call);
    return optional ? ObjectUtils.unwrapOptional(returned) : returned;
  }

  /**
   * A transaction has its snapshot and its own writes. Outside one, a session that is bound to the
   * thread, as by open-in-view, still has the entities that it read before the lease was taken.
   */
  private static boolean mayReadThePast() {
    return TransactionSynchronizationManager.isActualTransactionActive()
        || !TransactionSynchronizationManager.getResourceMap().isEmpty();
  }
}
