package io.entente.spring.tests.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.sdk.RolledBackException;
import io.entente.spring.tests.support.Endpoints;
import io.entente.spring.tests.support.WholeApplication;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.MDC;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ApplicationContext;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;

class SpringHttpTest extends WholeApplication {
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @Autowired ApplicationContext context;
  @Autowired RestTemplate template;
  @Autowired RestClient client;
  @Autowired RestClient.Builder builder;
  @Autowired Endpoints.Self feign;

  private URI at(String path) {
    return URI.create(
        "http://127.0.0.1:"
            + context.getEnvironment().getProperty("local.server.port")
            + "/api"
            + path);
  }

  private String post(String by, String path) throws Exception {
    return switch (by) {
      case "template" -> template.postForObject(at(path), null, String.class);
      case "built template" -> {
        Object boots = context.getBean("restTemplateBuilder"); // Its class has moved in Boot 4.
        yield ((RestTemplate) boots.getClass().getMethod("build").invoke(boots))
            .postForObject(at(path), null, String.class);
      }
      case "client" -> client.post().uri(at(path)).retrieve().body(String.class);
      case "builder" -> builder.build().post().uri(at(path)).retrieve().body(String.class);
      default -> feign.post(at(path));
    };
  }

  private HttpResponse<String> send(String path, String body, String... headers) throws Exception {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(at(path))
            .header("Content-Type", "text/plain")
            .POST(HttpRequest.BodyPublishers.ofString(body));
    for (int i = 0; i < headers.length; i += 2) {
      request.setHeader(headers[i], headers[i + 1]);
    }
    return http.send(request.build(), HttpResponse.BodyHandlers.ofString());
  }

  @ParameterizedTest
  @ValueSource(strings = {"template", "built template", "client", "builder", "feign"})
  void theTransactionTravels(String by) throws Exception {
    failAfter(
        () -> {
          assertThat(post(by, "/open/undone")).startsWith(MDC.get("xid"));
          work.outside(() -> assertThat(post(by, "/closed/outside")).startsWith("null"));
        });
    assertThat(post(by, "/open/plain")).startsWith("null");
    work.required(
        () -> {
          post(by, "/open/hold");
          post(by, "/open/hold");
        });
    assertThat(store.notes())
        .filteredOn(note -> !note.startsWith("confirmed"))
        .containsExactly("outside", "plain");
    assertThat(store.amounts()).containsExactly(2, 2, 2);
  }

  /**
   * The caller here is a bare HTTP client, so only the joined service can have told the
   * coordinator.
   */
  @ParameterizedTest
  @CsvSource({"throws,500", "rejects,409", "handled,200", "missing,404", "later,500"})
  void aJoinedServiceThatFailsRollsBackACallerThatSwallowsIt(String how, int status) {
    assertThatThrownBy(
            () ->
                work.required(
                    () -> {
                      store.note("caller");
                      assertThat(
                              send(
                                      "/open/" + how,
                                      "",
                                      "Entente-Xid",
                                      entente.currentTransaction().orElseThrow().xid())
                                  .statusCode())
                          .isEqualTo(status);
                    }))
        .isInstanceOf(RolledBackException.class)
        .hasMessageContaining("POST /api/open/" + how);
    assertThat(store.notes()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"client", "feign"})
  void aWriteThatMayBeHalfDoneRollsBackACallerThatSwallowsIt(String by) {
    assertThatThrownBy(
            () -> work.required(() -> catchThrowable(() -> post(by, "/closed/throws?secret=1"))))
        .isInstanceOf(RolledBackException.class)
        .hasMessageContaining("/closed/throws failed")
        .hasMessageNotContaining("secret");
    assertThatThrownBy(() -> work.required(() -> catchThrowable(() -> post(by, "/closed/missing"))))
        .isInstanceOf(RolledBackException.class)
        .hasMessageContaining("answered 404");
  }

  @Test
  void aReadThatFindsNothingIsNoFailure() throws Exception {
    work.required(
        () ->
            assertThatThrownBy(() -> template.getForObject(at("/open/missing"), String.class))
                .hasMessageContaining("404"));
    assertThat(store.notes()).containsExactly("missing");
  }

  @Test
  void aRequestThatComesTwiceRunsOnce() throws Exception {
    work.required(
        () -> {
          for (int i = 0; i < 2; i++) {
            assertThat(
                    send(
                            "/open/hold",
                            "",
                            "Entente-Xid",
                            entente.currentTransaction().orElseThrow().xid(),
                            "Entente-Request",
                            "r")
                        .statusCode())
                .isEqualTo(200);
          }
        });
    assertThat(store.amounts()).containsExactly(1, 1, 1);
  }

  @Test
  void aWrongXidIsRefusedAndWritesNothing() throws Exception {
    assertThat(send("/open/a", "", "Entente-Xid", "no such").statusCode()).isEqualTo(400);
    HttpResponse<String> unknown = send("/open/b", "", "Entente-Xid", "unknown");
    assertThat(unknown.statusCode()).isEqualTo(409);
    assertThat(unknown.body()).contains("unknown");
    assertThat(store.notes()).isEmpty();
  }

  @Test
  void aRepeatedKeyGetsTheStoredResponse() throws Exception {
    HttpResponse<String> first = send("/once/a", "body", "Idempotency-Key", "k");
    HttpResponse<String> second = send("/once/a", "body", "Idempotency-Key", "\"k\"");
    assertThat(first.body()).contains("body").isEqualTo(second.body());
    assertThat(second.statusCode()).isEqualTo(201);
    for (String header : List.of("Location", "Content-Type")) {
      assertThat(second.headers().allValues(header))
          .hasSize(1)
          .isEqualTo(first.headers().allValues(header));
    }
    assertThat(second.headers().firstValue("Idempotent-Replayed")).hasValue("true");
    assertThat(send("/once/a", "other", "Idempotency-Key", "k").statusCode()).isEqualTo(422);
    assertThat(send("/once/b", "body", "Idempotency-Key", "k").statusCode()).isEqualTo(422);
    assertThat(store.notes()).containsExactly("a");
  }

  /** A coordinator forgets an xid before the key expires, and the xid can then be used again. */
  @Test
  void aResponseIsNotReplayedToAnotherTransactionOfTheSameXid() throws Exception {
    String[] headers = {
      "Idempotency-Key", "reused", "Entente-Xid", "named-reused", "Entente-Ticket", ""
    };
    work.named(
        "reused",
        () -> {
          headers[5] = entente.currentTransaction().orElseThrow().ticket().orElseThrow();
          assertThat(send("/once/a", "", headers).statusCode()).isEqualTo(201);
          HttpResponse<String> repeat = send("/once/a", "", headers);
          assertThat(repeat.statusCode()).isEqualTo(201);
          assertThat(repeat.headers().allValues("Entente-Ticket")).isEmpty();
        });

    headers[5] = "0".repeat(headers[5].length());
    assertThat(send("/once/a", "", headers).statusCode()).isEqualTo(422);
  }

  @ParameterizedTest
  @ValueSource(strings = {"throws", "handled", "missing"})
  void aFailedRequestFreesItsKey(String how) throws Exception {
    send("/once/" + how, "", "Idempotency-Key", how);
    send("/once/" + how, "", "Idempotency-Key", how);
    assertThat(store.notes()).containsExactly(how, how);
  }

  @Test
  void anAsynchronousRequestFailsAndKeepsItsKey() throws Exception {
    for (int i = 0; i < 2; i++) {
      assertThat(send("/once/later", "", "Idempotency-Key", "later").statusCode()).isEqualTo(500);
    }
    assertThat(store.notes()).containsExactly("later");
  }

  @Test
  void aTryDoesNotWriteTheEntitiesThatItsRequestHasChanged() throws Exception {
    assertThat(send("/dirty", "").statusCode()).isEqualTo(500);
    assertThat(store.amounts()).containsExactly(0, 0, 0);
  }

  @Test
  void formsCountByTheirFields() throws Exception {
    String[] form = {
      "Idempotency-Key", "form", "Content-Type", "application/x-www-form-urlencoded"
    };
    String[] parts = {
      "Idempotency-Key", "parts", "Content-Type", "multipart/form-data; boundary=b"
    };
    String part = "--b\r\nContent-Disposition: form-data; name=\"name\"\r\n\r\n%s\r\n--b--\r\n";
    for (int i = 0; i < 2; i++) {
      assertThat(send("/once/form", "name=a", form).body()).isEqualTo("a");
      assertThat(send("/once/form", part.formatted("b"), parts).body()).isEqualTo("b");
    }
    assertThat(send("/once/form", "name=c", form).statusCode()).isEqualTo(422);
    assertThat(send("/once/form", part.formatted("c"), parts).statusCode()).isEqualTo(422);
    assertThat(store.notes()).containsExactly("a", "b");
  }

  @Test
  void pastItsLimitsTheFilterRefusesAndRunsNothingTwice() throws Exception {
    assertThat(send("/once/a", "", "Idempotency-Key", "k".repeat(256)).statusCode()).isEqualTo(400);
    assertThat(send("/once/a", "x".repeat((1 << 20) + 1), "Idempotency-Key", "long").statusCode())
        .isEqualTo(413);
    assertThat(send("/once/large", "", "Idempotency-Key", "large").body()).hasSize(1 << 20);
    assertThat(send("/once/large", "", "Idempotency-Key", "large").statusCode()).isEqualTo(410);
    assertThat(store.notes()).containsExactly("large");
  }

  @Test
  void healthShowsTheConnection() throws Exception {
    assertThat(
            new ObjectMapper()
                .readTree(template.getForObject(at("/actuator/health"), String.class))
                .at("/components/entente/status")
                .asText())
        .isEqualTo("UP");
  }
}
