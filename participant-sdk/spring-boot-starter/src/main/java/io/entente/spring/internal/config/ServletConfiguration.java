package io.entente.spring.internal.config;

import io.entente.sdk.Entente;
import io.entente.sdk.idempotence.Idempotence;
import io.entente.spring.internal.web.server.IdempotencyFilter;
import io.entente.spring.internal.web.server.JoinFilter;
import io.entente.spring.internal.web.server.OpenPaths;
import io.entente.spring.internal.web.server.RefusalFilter;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.util.function.SingletonSupplier;

/** The filters for incoming requests. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
final class ServletConfiguration {
  @Bean
  JoinFilter ententeJoinFilter(Entente entente, ResolvedSettings settings) {
    return new JoinFilter(
        entente, new OpenPaths("entente.http.join-paths", settings.given().http().joinPaths()));
  }

  @Bean
  IdempotencyFilter ententeIdempotencyFilter(
      ObjectProvider<Idempotence> store, ResolvedSettings settings) {
    return new IdempotencyFilter(
        SingletonSupplier.of(store::getObject),
        settings.application(),
        new OpenPaths("entente.http.idempotent-paths", settings.given().http().idempotentPaths()));
  }

  @Bean
  RefusalFilter ententeRefusalFilter() {
    return new RefusalFilter();
  }
}
