package io.entente.spring.tests.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.spring.TccBranch;
import io.entente.spring.internal.config.EntenteAutoConfiguration;
import io.entente.spring.tests.support.AnnotatedCalls;
import io.entente.spring.tests.support.Contexts;
import io.entente.spring.tests.support.OutsideServer;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.context.runner.ReactiveWebApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.test.web.reactive.server.WebTestClient;
import org.springframework.web.client.RestClient;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Mono;

/** Hosts that the settings or a handler have declared. */
class DeclaredHostsTest extends Contexts {
  private OutsideServer outsider;

  static class Charges {
    @Autowired AnnotatedCalls.Task request;

    @TccBranch("plain")
    public void plain() throws Exception {
      request.run();
    }

    @TccBranch(value = "declared", outsideEffects = true)
    public void declared() throws Exception {
      request.run();
    }

    public void confirm() {}

    public void cancel() {}
  }

  @BeforeEach
  void start() throws IOException {
    outsider = new OutsideServer();
  }

  @AfterEach
  void stop() {
    outsider.close();
  }

  private ApplicationContextRunner calling() {
    return withDatabase()
        .withBean(AnnotatedCalls.class)
        .withBean(RestClient.Builder.class, RestClient::builder);
  }

  private void post(ApplicationContext context, String url) {
    outsider
        .reachedBy(context.getBean(RestClient.Builder.class))
        .post()
        .uri(url)
        .retrieve()
        .toBodilessEntity();
  }

  @Test
  void anOutsideHostGetsNoHeadersAndItsFailureDoomsNothing() {
    calling()
        .withPropertyValues(
            "entente.http.outside-hosts=*.example, http://localhost:9200/",
            "entente.http.inside-hosts=own.example")
        .run(
            context -> {
              AnnotatedCalls work = context.getBean(AnnotatedCalls.class);
              work.required(
                  () -> {
                    post(context, "https://pay.example/200");
                    assertThatThrownBy(() -> post(context, "http://localhost:9200/500"))
                        .hasMessageContaining("500");
                  });
              assertThat(outsider.requests).containsExactly("POST []", "POST []");

              for (String inside : List.of("own.example", "localhost:9201")) {
                assertThatThrownBy(
                        () -> work.required(() -> post(context, "http://" + inside + "/200")))
                    .hasMessageContaining("did not say that it had joined");
              }
            });
  }

  @Test
  void aWrongHostStopsTheStart() {
    failsWith(
        application().withPropertyValues("entente.http.outside-hosts=pay.example/v1"),
        "write a host, such as");
  }

  @Test
  void aTryWritesOverHttpOnlyIfItsCancelIsSureToRun() {
    AtomicReference<ApplicationContext> started = new AtomicReference<>();
    calling()
        .withBean(Charges.class)
        .withBean(
            AnnotatedCalls.Task.class, () -> () -> post(started.get(), "https://pay.example/200"))
        .run(
            context -> {
              started.set(context);
              AnnotatedCalls work = context.getBean(AnnotatedCalls.class);
              Charges charges = context.getBean(Charges.class);
              assertThatThrownBy(() -> work.required(charges::plain))
                  .hasMessageContaining("outsideEffects = true");
              assertThat(outsider.requests).isEmpty();
              work.required(charges::declared);
              assertThat(outsider.requests).containsExactly("POST []");
            });
  }

  @Test
  void aWebFluxServiceRefusesAWriteThatItCannotUndo() {
    new ReactiveWebApplicationContextRunner()
        .withConfiguration(AutoConfigurations.of(EntenteAutoConfiguration.class))
        .withPropertyValues(
            "entente.servers=" + coordinator.address(), "spring.application.name=flux")
        .run(
            context -> {
              WebTestClient client =
                  WebTestClient.bindToWebHandler(exchange -> Mono.empty())
                      .webFilter(context.getBean(WebFilter.class))
                      .build();
              client.post().header("Entente-Xid", "x").exchange().expectStatus().isEqualTo(501);
              client.get().header("Entente-Xid", "x").exchange().expectStatus().isOk();
              client.post().exchange().expectStatus().isOk();
            });
  }
}
