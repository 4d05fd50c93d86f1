package io.entente.spring.internal.config;

import io.entente.spring.internal.advice.SetUpException;
import io.entente.spring.internal.web.server.OpenPaths;
import io.entente.spring.internal.web.server.ReactiveJoinFilter;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The filter for a WebFlux service's incoming requests. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
final class ReactiveConfiguration {
  @Bean
  ReactiveJoinFilter ententeReactiveJoinFilter(EntenteProperties given) {
    if (!given.http().idempotentPaths().isEmpty()) {
      throw new SetUpException(
          "entente.http.idempotent-paths needs a servlet application, and this one is reactive;"
              + " remove it");
    }
    return new ReactiveJoinFilter(
        new OpenPaths("entente.http.join-paths", given.http().joinPaths()));
  }
}
