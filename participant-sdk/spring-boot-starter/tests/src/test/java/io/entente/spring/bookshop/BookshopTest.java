package io.entente.spring.bookshop;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.spring.internal.startup.EscapeCheck;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.cloud.openfeign.EnableFeignClients;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.support.RestClientAdapter;
import org.springframework.web.service.invoker.HttpServiceProxyFactory;

/** An application in the usual style, with JPA, MyBatis and Feign. The check must let it start. */
@SpringBootTest(
    classes = BookshopTest.Bookshop.class,
    properties = {"spring.application.name=bookshop", "entente.embedded=true"})
@DirtiesContext
class BookshopTest {
  @Autowired EscapeCheck check;

  @SpringBootApplication
  @EnableAsync
  @EnableFeignClients
  @EnableJpaRepositories(considerNestedRepositories = true)
  @Import(Counter.class)
  static class Bookshop {
    @Bean
    Collaborators.Shipping shipping(RestClient.Builder builder) {
      return HttpServiceProxyFactory.builderFor(RestClientAdapter.create(builder.build()))
          .build()
          .createClient(Collaborators.Shipping.class);
    }
  }

  /** No method here has an annotation of Entente's, so none of them stops the start. */
  @RestController
  static class Counter {
    @Autowired Checkout checkout;
    @Autowired Data.Purchases purchases;
    @Autowired Data.Shelves shelves;
    @Autowired Collaborators.Loyalty loyalty;

    @PostMapping("/buy")
    void buy(Checkout.Basket basket) {
      checkout.buy(basket);
    }

    @PostMapping("/export")
    void export(String id) {
      purchases.export(id);
    }

    @PostMapping("/repository")
    void repository(String id) {
      CompletableFuture.runAsync(() -> purchases.deleteById(id));
    }

    @PostMapping("/mapper")
    void mapper(String isbn) {
      CompletableFuture.runAsync(() -> shelves.take(isbn));
    }

    @PostMapping("/feign")
    void feign(String customer) {
      CompletableFuture.runAsync(() -> loyalty.award(customer));
    }
  }

  @Test
  void aRequestMayJoinTheCheckout() {
    assertThat(escapes("buy")).isEmpty();
  }

  @Test
  void aRepositorysOwnMethodIsFollowed() {
    assertThat(escapes("export").orElseThrow()).contains("Counter.export -> ArchiveImpl.export");
  }

  @ParameterizedTest
  @ValueSource(strings = {"repository", "mapper", "feign"})
  void aGeneratedProxyInAnotherThreadMatters(String handler) {
    assertThat(escapes(handler).orElseThrow()).contains("CompletableFuture.runAsync");
  }

  private Optional<String> escapes(String handler) {
    return check.escapes(
        Counter.class, ReflectionUtils.findMethod(Counter.class, handler, (Class<?>[]) null));
  }
}
