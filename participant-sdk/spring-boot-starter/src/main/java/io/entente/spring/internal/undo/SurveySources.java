package io.entente.spring.internal.undo;

import io.entente.protocol.internal.Text;
import io.entente.undo.UndoSurvey;
import io.entente.undo.internal.schema.OrmMappings;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextClosedEvent;

/**
 * Surveys each data source bean that would get an undo log, and logs the reports at shutdown. It
 * begins when the undo log would, after the application's migrations.
 */
public final class SurveySources
    implements BeanPostProcessor,
        SmartInitializingSingleton,
        ApplicationListener<ContextClosedEvent> {
  private static final Logger LOG = LoggerFactory.getLogger(UndoSurvey.class);

  private final ConfigurableApplicationContext context;
  private final Set<String> excluded;
  private final Function<DataSource, UndoSurvey> begin;
  private final Map<String, UndoSurvey> surveys = new ConcurrentSkipListMap<>();
  private final List<DataSource> spared = new CopyOnWriteArrayList<>();
  private final List<String> missed = new CopyOnWriteArrayList<>();
  private volatile boolean started;

  public SurveySources(
      ConfigurableApplicationContext context,
      Set<String> excluded,
      Function<DataSource, UndoSurvey> begin) {
    this.context = context;
    this.excluded = excluded;
    this.begin = begin;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (!(bean instanceof DataSource source)) {
      return bean;
    } else if (excluded.contains(name)) {
      spared.add(source);
      return bean;
    } else if (isCovered(source) || UndoSources.routes(source)) {
      return bean;
    }
    UndoSurvey survey = begin.apply(source);
    surveys.put(name, survey);
    MethodInterceptor advice = call -> divert(call, survey.dataSource());
    return UndoDataSourceProxy.proxy(source, advice, context.getClassLoader());
  }

  private boolean isCovered(DataSource source) {
    return spared.contains(source)
        || DataSourceRoutes.ends(source).stream()
            .allMatch(end -> spared.contains(end) || OrmMappings.of(end) != null);
  }

  private @Nullable Object divert(MethodInvocation call, DataSource surveyed) throws Throwable {
    String name = call.getMethod().getName();
    Object[] arguments = call.getArguments();
    if (name.equals("unwrap") && arguments[0] == OrmMappings.class) {
      return OrmMappings.of(surveyed);
    } else if (!started || !name.equals("getConnection")) {
      return call.proceed();
    }
    return switch (arguments.length) {
      case 0 -> surveyed.getConnection();
      case 2 -> surveyed.getConnection((String) arguments[0], (String) arguments[1]);
      default -> call.proceed();
    };
  }

  @Override
  public void afterSingletonsInstantiated() {
    context
        .getBeansOfType(DataSource.class)
        .forEach(
            (name, source) -> {
              if (!excluded.contains(name) && !isCovered(source)) {
                missed.add(name);
              }
            });
    started = true;
  }

  /** This comes before the pools close, and before an ORM drops its tables. */
  @Override
  public void onApplicationEvent(ContextClosedEvent event) {
    if (event.getApplicationContext().equals(context)) {
      surveys.forEach(
          (name, survey) ->
              LOG.warn("Survey of data source {}. {}", Text.quote(name), survey.report()));
      missed.forEach(
          name ->
              LOG.warn(
                  "Data source {} reaches a database that was not surveyed, and that would have no"
                      + " undo log; make each of its targets a bean that no BeanPostProcessor"
                      + " depends on",
                  Text.quote(name)));
    }
  }
}
