package io.entente.spring.tests;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.sdk.Entente;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.BeforeEach;
import org.slf4j.MDC;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.support.NameMatchMethodPointcutAdvisor;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.cloud.openfeign.EnableFeignClients;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Role;
import org.springframework.core.Ordered;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;

/** One application with everything in it, on PostgreSQL where there is one. Its tests share it. */
@SpringBootTest(
    classes = WholeApplication.Beans.class,
    webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
    properties = {
      "spring.application.name=test",
      "server.address=127.0.0.1",
      "entente.embedded=true",
      "entente.async=true",
      "entente.undo.enabled=true",
      "entente.phase-two-wait=1m",
      "entente.http.join-paths=/open/**",
      "entente.http.idempotent-paths=/once/*",
      "spring.mvc.servlet.path=/api",
      "spring.task.execution.pool.core-size=1",
      "spring.jpa.hibernate.ddl-auto=none",
      "management.endpoint.health.show-components=always"
    })
abstract class WholeApplication {
  @Autowired Entente entente;
  @Autowired Work work;
  @Autowired Store store;
  @Autowired Branches branches;

  @DynamicPropertySource
  static void database(DynamicPropertyRegistry properties) throws SQLException {
    String postgresql = System.getenv("TEST_POSTGRESQL_URL");
    // The builds for Boot 3 and Boot 4 may run at the same time, on one server.
    String schema = "spring_" + UUID.randomUUID().toString().replace("-", "");
    String url =
        postgresql == null
            ? "jdbc:h2:mem:whole;DB_CLOSE_DELAY=-1;USER=sa"
            : postgresql + "&currentSchema=" + schema;
    try (Connection connection = DriverManager.getConnection(url);
        Statement sql = connection.createStatement()) {
      sql.execute("CREATE SCHEMA " + schema);
      sql.execute(
          """
          CREATE TABLE note (id VARCHAR(36) PRIMARY KEY, words VARCHAR(200));
          CREATE TABLE tally (id VARCHAR(16) PRIMARY KEY, amount INT);
          INSERT INTO tally VALUES ('jdbc', 0), ('jpa', 0), ('mybatis', 0)""");
    }
    properties.add("spring.datasource.url", () -> url);
  }

  @BeforeEach
  void reset() {
    store.reset();
  }

  void failAfter(Work.Task task) {
    IOException failure = new IOException("the caller fails");
    assertThatThrownBy(
            () ->
                work.required(
                    () -> {
                      task.run();
                      throw failure;
                    }))
        .isSameAs(failure);
  }

  @Configuration(proxyBeanMethods = false)
  @EnableAutoConfiguration
  @EnableAsync
  @EnableFeignClients(clients = Endpoints.Self.class)
  @org.mybatis.spring.annotation.MapperScan(
      basePackageClasses = Store.class,
      annotationClass = org.apache.ibatis.annotations.Mapper.class)
  @Import({Work.class, Store.class, Branches.class, Endpoints.class})
  static class Beans {
    /** Stands for Spring Retry, which Boot 4 does not have: it has the same order. */
    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static NameMatchMethodPointcutAdvisor retry() {
      NameMatchMethodPointcutAdvisor advisor =
          new NameMatchMethodPointcutAdvisor(
              (MethodInterceptor)
                  call -> {
                    try {
                      return ((ProxyMethodInvocation) call).invocableClone().proceed();
                    } catch (IOException e) {
                      return call.proceed();
                    }
                  });
      advisor.setMappedName("retried");
      advisor.setOrder(Ordered.LOWEST_PRECEDENCE - 1);
      return advisor;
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
    TaskDecorator own() {
      return task ->
          () -> {
            MDC.put("own", "decorated");
            task.run();
          };
    }
  }
}
