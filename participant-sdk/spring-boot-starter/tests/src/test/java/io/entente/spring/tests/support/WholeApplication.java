package io.entente.spring.tests.support;

import java.io.IOException;
import org.aopalliance.intercept.MethodInterceptor;
import org.slf4j.MDC;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.support.NameMatchMethodPointcutAdvisor;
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
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.scheduling.annotation.EnableAsync;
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
      "entente.phase-two-wait=1m",
      "entente.http.join-paths=/open/**",
      "entente.http.idempotent-paths=/once/*",
      "spring.mvc.servlet.path=/api",
      "spring.task.execution.pool.core-size=1",
      "spring.jpa.hibernate.ddl-auto=none",
      "management.endpoint.health.show-components=always"
    })
public abstract class WholeApplication extends DatabaseApplication {
  @Configuration(proxyBeanMethods = false)
  @EnableAutoConfiguration
  @EnableAsync
  @EnableFeignClients(clients = Endpoints.Self.class)
  @org.mybatis.spring.annotation.MapperScan(
      basePackageClasses = CounterStore.class,
      annotationClass = org.apache.ibatis.annotations.Mapper.class)
  @Import({AnnotatedCalls.class, CounterStore.class, TestHandlers.class, Endpoints.class})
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
      // Some clients repeat a request by themselves after a 429 or a 503, and this one does not.
      return RestClient.builder().requestFactory(new JdkClientHttpRequestFactory()).build();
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
