package io.entente.docs;

import io.entente.testkit.TestCoordinator;
import java.util.Map;
import java.util.UUID;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.mongo.MongoAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;

/** Starts a page's beans as a Spring Boot application, with the starter's default settings. */
public final class SpringApps {
  /** MongoDB's driver is on the class path for other pages. */
  @EnableAutoConfiguration(exclude = MongoAutoConfiguration.class)
  static class Defaults {}

  private SpringApps() {}

  /** Each bean is given as a class, or as an instance. */
  public static ConfigurableApplicationContext start(TestCoordinator coordinator, Object... beans) {
    SpringApplicationBuilder builder = new SpringApplicationBuilder(Defaults.class);
    for (Object bean : beans) {
      if (bean instanceof Class<?> type) {
        builder.sources(type);
      } else {
        builder.initializers(
            (GenericApplicationContext context) ->
                context.getBeanFactory().registerSingleton(bean.getClass().getName(), bean));
      }
    }
    return builder
        .web(WebApplicationType.NONE)
        .properties(
            Map.of(
                "spring.application.name",
                "page",
                "spring.datasource.url",
                "jdbc:h2:mem:" + UUID.randomUUID(),
                "entente.servers",
                coordinator.address()))
        .run();
  }
}
