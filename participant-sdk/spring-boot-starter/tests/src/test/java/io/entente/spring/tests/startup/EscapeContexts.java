package io.entente.spring.tests.startup;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.sdk.Entente;
import io.entente.spring.internal.advice.SetUpException;
import io.entente.spring.tests.support.Contexts;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.reactive.function.client.WebClient;

/** Applications for the start-up check. Their methods are read, and never run. */
abstract class EscapeContexts extends Contexts {
  /** On a bean: the start fails with exactly one finding, which has each of these texts. */
  @Retention(RetentionPolicy.RUNTIME)
  @interface Stops {
    String[] value();

    /** The other beans that it needs. */
    Class<?>[] with() default {};
  }

  /** On a bean: the application starts. */
  @Retention(RetentionPolicy.RUNTIME)
  @interface Starts {
    Class<?>[] with() default {};
  }

  /** What most of the beans use. */
  static class Service {
    static final String URL = "http://127.0.0.1/never-called";
    static final Logger LOG = LoggerFactory.getLogger(Service.class);

    @Autowired JdbcTemplate sql;
    @Autowired Entente entente;

    @Autowired
    @Qualifier("pool")
    ExecutorService pool;

    void write() {
      sql.update("INSERT INTO t VALUES (1)");
    }
  }

  @Configuration(proxyBeanMethods = false)
  static class Common {
    @Bean
    JdbcTemplate sql(DataSource source) {
      return new JdbcTemplate(source);
    }

    @Bean
    ExecutorService pool() {
      return Executors.newCachedThreadPool();
    }

    @Bean
    RestTemplate template() {
      return new RestTemplate();
    }

    @Bean
    RestClient client() {
      return RestClient.create();
    }

    @Bean
    WebClient web() {
      return WebClient.create();
    }
  }

  ApplicationContextRunner with(Class<?>... beans) {
    ApplicationContextRunner application = withDatabase().withUserConfiguration(Common.class);
    for (Class<?> bean : beans) {
      application = application.withBean(bean.getSimpleName(), bean);
    }
    return application;
  }

  static Stream<Class<?>> casesIn(Class<?>... holders) {
    return Stream.of(holders)
        .flatMap(holder -> Stream.of(holder.getDeclaredClasses()))
        .filter(
            each -> each.isAnnotationPresent(Stops.class) || each.isAnnotationPresent(Starts.class))
        .sorted(Comparator.comparing(Class::getName));
  }

  void check(Class<?> bean) {
    Stops stops = bean.getAnnotation(Stops.class);
    List<Class<?>> beans =
        new ArrayList<>(
            List.of(stops == null ? bean.getAnnotation(Starts.class).with() : stops.with()));
    beans.add(bean);
    List<String> found = findings(with(beans.toArray(Class<?>[]::new)));
    if (stops == null) {
      assertThat(found).as(bean.getSimpleName()).isEmpty();
    } else {
      assertThat(found).as(bean.getSimpleName()).singleElement().asString().contains(stops.value());
    }
  }

  /** The findings that stop the application. It must not fail for any other reason. */
  static List<String> findings(ApplicationContextRunner application) {
    List<String> found = new ArrayList<>();
    application.run(
        context -> {
          Throwable failure = context.getStartupFailure();
          if (failure != null) {
            assertThat(failure)
                .isInstanceOf(SetUpException.class)
                .hasMessageStartingWith("work would escape");
            found.addAll(failure.getMessage().lines().skip(1).toList());
          }
        });
    return found;
  }
}
