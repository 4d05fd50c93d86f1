package io.entente.spring.internal.undo;

import static java.util.Objects.requireNonNull;

import io.entente.sdk.Entente;
import io.entente.sdk.UndoLog;
import io.entente.undo.internal.schema.OrmMappings;
import java.lang.reflect.Modifier;
import java.sql.SQLFeatureNotSupportedException;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;

/**
 * Stands in front of a data source bean, and keeps its class. The undo log is opened late, since
 * its tables must not be there before the application's migrations have run, or may come from them.
 */
final class UndoDataSourceProxy implements MethodInterceptor {
  private final Supplier<DataSource> opening;
  private final Supplier<Entente> client;

  /** An ORM starts, and fills these, before the log is open. */
  private final OrmMappings mappings = new OrmMappings();

  private volatile @Nullable DataSource wrapped;

  UndoDataSourceProxy(Supplier<DataSource> opening, Supplier<Entente> client) {
    this.opening = opening;
    this.client = client;
  }

  static Object proxy(DataSource bean, MethodInterceptor advice, @Nullable ClassLoader loader) {
    ProxyFactory factory = new ProxyFactory(bean);
    factory.setProxyTargetClass(
        !Modifier.isFinal(bean.getClass().getModifiers())
            && Modifier.isPublic(bean.getClass().getModifiers()));
    factory.addAdvice(advice);
    return factory.getProxy(loader);
  }

  synchronized DataSource open() {
    DataSource opened = wrapped;
    if (opened == null) {
      opened = opening.get();
      requireNonNull(OrmMappings.of(opened)).follow(mappings);
      wrapped = opened;
    }
    return opened;
  }

  @Override
  public @Nullable Object invoke(MethodInvocation call) throws Throwable {
    String name = call.getMethod().getName();
    Object[] arguments = call.getArguments();
    if (name.equals("isWrapperFor") && arguments[0] == UndoLog.class) {
      return true;
    } else if (name.equals("unwrap") && arguments[0] == OrmMappings.class) {
      return mappings;
    } else if (name.equals("createConnectionBuilder")) {
      return open().createConnectionBuilder();
    } else if (!name.equals("getConnection")) {
      return call.proceed();
    }
    DataSource source = wrapped;
    if (source == null && client.get().currentTransaction().isPresent()) {
      source = open();
    }
    if (source == null) {
      return call.proceed();
    }
    return switch (arguments.length) {
      case 0 -> source.getConnection();
      case 2 -> source.getConnection((String) arguments[0], (String) arguments[1]);
      default ->
          throw new SQLFeatureNotSupportedException(
              "this getConnection method would bypass the undo log");
    };
  }
}
