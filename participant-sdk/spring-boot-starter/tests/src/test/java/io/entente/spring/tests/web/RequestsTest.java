package io.entente.spring.tests.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.spring.TccBranch;
import io.entente.spring.tests.support.AnnotatedCalls;
import io.entente.spring.tests.support.CounterStore;
import io.entente.spring.tests.support.DefaultApplication;
import io.entente.spring.tests.support.Endpoints;
import io.entente.spring.tests.support.OutsideServer;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.MDC;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.cloud.client.circuitbreaker.CircuitBreakerFactory;
import org.springframework.cloud.openfeign.FeignClient;
import org.springframework.http.client.support.HttpRequestWrapper;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.support.RestClientAdapter;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.function.client.support.WebClientAdapter;
import org.springframework.web.service.annotation.PostExchange;
import org.springframework.web.service.invoker.HttpServiceProxyFactory;
import reactor.core.publisher.Mono;

/** A transaction's HTTP requests, under default settings. */
public class RequestsTest extends DefaultApplication {
  private static final String CARRIED = "[Entente-request, Entente-ticket, Entente-xid]";

  @Autowired RestClient.Builder rest;
  @Autowired WebClient.Builder web;
  @Autowired Endpoints.Self feign;

  @Autowired
  @Qualifier("guarded")
  Guarded guarded;

  @Autowired CircuitBreakerFactory<?, ?> breakers;
  @Autowired CircuitBreakerRegistry registry;
  private OutsideServer outsider;

  interface Exchanges {
    @PostExchange
    String post(URI address);
  }

  @FeignClient(
      name = "guarded",
      qualifiers = "guarded",
      url = "http://127.0.0.1:1",
      fallback = Fallback.class)
  public interface Guarded {
    @PostMapping
    String post(URI address);

    @GetMapping
    String get(URI address);
  }

  public static class Fallback implements Guarded {
    @Override
    public String post(URI address) {
      return "fallback";
    }

    @Override
    public String get(URI address) {
      return "fallback";
    }
  }

  @RestController
  public static class OddEndpoints {
    @Autowired CounterStore store;

    @RequestMapping("/redirect")
    public void redirect(@RequestParam String to, HttpServletResponse response) throws IOException {
      response.sendRedirect(to);
    }

    @GetMapping("/large/{by}")
    public void large(@PathVariable String by, HttpServletResponse response) throws IOException {
      for (int i = 0; i <= 32; i++) {
        switch (by) {
          case "writer" -> response.getWriter().write("x".repeat(1 << 20));
          case "stream" -> response.getOutputStream().write(new byte[1 << 20]);
          default -> response.addHeader("Content-Length", "2000000000");
        }
      }
    }

    private volatile AnnotatedCalls.Task duringTry = () -> {};

    public void duringTry(AnnotatedCalls.Task task) {
      duringTry = task;
    }

    @TccBranch("test.attempt")
    public void attempt() throws Exception {
      duringTry.run();
    }

    public void confirm() {}

    public void cancel() {}

    @PostMapping("/headers")
    public String headers(@RequestHeader Map<String, String> headers, HttpServletRequest request) {
      return headers.keySet() + " " + request.getHeader("Entente-Ticket");
    }

    @PostMapping("/unmanaged")
    public void unmanaged() {
      CompletableFuture.runAsync(() -> store.note("unmanaged")).join();
    }

    @RequestMapping("/login")
    public String login() {
      return "please sign in";
    }
  }

  @BeforeEach
  void start() throws IOException {
    outsider = new OutsideServer();
  }

  @AfterEach
  void stop() {
    outsider.close();
    registry.getAllCircuitBreakers().forEach(breaker -> breaker.reset());
  }

  private Mono<String> reactive(URI address) {
    return web.build().post().uri(address).retrieve().bodyToMono(String.class);
  }

  private String post(String by, String url) throws Exception {
    URI address = URI.create(url);
    return switch (by) {
      case "RestClient" -> rest.build().post().uri(address).retrieve().body(String.class);
      case "WebClient" -> reactive(address).block();
      case "WebClient after another" ->
          web.build()
              .get()
              .uri(self + "/login")
              .retrieve()
              .bodyToMono(String.class)
              .flatMap(page -> reactive(address))
              .block();
      case "WebClient later" ->
          Mono.delay(Duration.ofMillis(1)).then(reactive(address)).toFuture().get();
      case "interface on RestClient" ->
          HttpServiceProxyFactory.builderFor(RestClientAdapter.create(rest.build()))
              .build()
              .createClient(Exchanges.class)
              .post(address);
      case "interface on WebClient" ->
          HttpServiceProxyFactory.builderFor(WebClientAdapter.create(web.build()))
              .build()
              .createClient(Exchanges.class)
              .post(address);
      case "executor" ->
          context
              .getBean("jdkPool", ExecutorService.class)
              .submit(() -> post("RestClient", url))
              .get();
      case "Feign" -> feign.post(address);
      case "Feign with a fallback" -> guarded.post(address);
      case "breaker" ->
          breakers
              .create("own")
              .run(() -> rest.build().post().uri(address).retrieve().body(String.class));
      default -> throw new IllegalArgumentException(by);
    };
  }

  static List<String> clients() {
    return List.of(
        "RestClient",
        "WebClient",
        "WebClient after another",
        "WebClient later",
        "interface on RestClient",
        "interface on WebClient",
        "Feign",
        "Feign with a fallback",
        "executor",
        "breaker");
  }

  @ParameterizedTest
  @MethodSource("clients")
  void theCalleeJoinsOnAnyPath(String by) throws Exception {
    followsTheOutcome(
        () -> assertThat(post(by, self + "/closed/callee")).startsWith(MDC.get("xid")));
    assertThat(post(by, self + "/closed/plain")).startsWith("null");
  }

  @ParameterizedTest
  @MethodSource("clients")
  void aWriteThatHasNotJoinedDooms(String by) {
    dooms(
        "add 127.0.0.1:" + outsider.port() + " to entente.http.outside-hosts",
        () -> post(by, outsider.address() + "/200"));
    assertThat(outsider.requests).containsExactly("POST " + CARRIED);
  }

  @ParameterizedTest
  @MethodSource("clients")
  void aWriteThatIsRedirectedToALoginPageDooms(String by) {
    dooms("redirect", () -> post(by, outsider.address() + "/302?" + self + "/login"));
    dooms("redirect", () -> post(by, self + "/redirect?to=/login"));
  }

  @Test
  void aGatewayMayChangeAPathsPrefix() throws Exception {
    RestClient gateway =
        rest.clone()
            .requestInterceptor(
                (request, body, execution) ->
                    execution.execute(
                        new HttpRequestWrapper(request) {
                          @Override
                          public URI getURI() {
                            return URI.create(request.getURI().toString().replace("/api/", "/"));
                          }
                        },
                        body))
            .build();
    followsTheOutcome(
        () -> gateway.post().uri(self + "/api/closed/a b?c=d/e").retrieve().toBodilessEntity());
  }

  @Test
  void anOpenBreakersFallbackStandsInForAReadAndNotForAWrite() throws Exception {
    URI address = URI.create(self + "/closed/callee");
    guarded.get(URI.create(self + "/login"));
    guarded.post(URI.create(outsider.address() + "/200"));
    registry.getAllCircuitBreakers().forEach(breaker -> breaker.transitionToForcedOpenState());

    dooms("no fallback can stand in", () -> guarded.post(address));
    work.required(() -> assertThat(guarded.get(address)).isEqualTo("fallback"));
  }

  @Test
  void theCommitWaitsForAWriteThatItsCallerHasNot() {
    dooms("/closed/throws", () -> reactive(URI.create(self + "/closed/throws")).toFuture());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "stock",
        "stock_service:8080",
        "localhost",
        "10.1.2.3",
        "172.31.0.1",
        "192.168.0.9",
        "[::1]",
        "[fd00::1]",
        "stock.shop.svc",
        "stock.shop.svc.cluster.local.",
        "Stock.Shop"
      })
  void aHostIsInsideByItsName(String host) throws Exception {
    work.required(
        () ->
            outsider
                .reachedBy(rest)
                .get()
                .uri(URI.create("http://" + host + "/200"))
                .retrieve()
                .toBodilessEntity());
    assertThat(outsider.requests).containsExactly("GET " + CARRIED);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "pay.example",
        "localhost.example",
        "192.0.2.1",
        "172.32.0.1",
        "3221225985",
        "[2001:db8::1]",
        "localhost:secret@pay.example"
      })
  void anyOtherMayBeReadWithNoHeadersAndIsNotWritten(String host) throws Exception {
    RestClient client = outsider.reachedBy(rest);
    URI address = URI.create("http://" + host + "/200");

    work.required(
        () ->
            client
                .get()
                .uri(address)
                .header("Entente-Ticket", "copied")
                .retrieve()
                .toBodilessEntity());
    dooms("was not sent", () -> client.post().uri(address).retrieve().toBodilessEntity());

    assertThat(outsider.requests).containsExactly("GET []");
  }

  @ParameterizedTest
  @ValueSource(strings = {"writer", "stream", "length"})
  void aResponseThatIsTooLargeToHoldIsRefused(String by) {
    dooms(
        "at most 32 MiB",
        () -> rest.build().get().uri(self + "/large/" + by).retrieve().toBodilessEntity());
  }

  @Test
  void aControllerWhoseWorkWouldEscapeServesOnlyRequestsThatDoNotJoin() throws Exception {
    dooms("OddEndpoints.unmanaged", () -> post("RestClient", self + "/unmanaged"));

    post("RestClient", self + "/unmanaged");

    assertThat(store.notes()).containsExactly("unmanaged");
  }

  @Test
  void aJoinedServiceHasNoHeadersOfEntentesToCopy() throws Exception {
    work.required(
        () ->
            assertThat(post("RestClient", self + "/headers"))
                .containsIgnoringCase("host")
                .doesNotContainIgnoringCase("entente")
                .endsWith("null"));
  }

  @ParameterizedTest
  @MethodSource("clients")
  void aTrysWriteIsRefusedOnWhicheverThread(String by) throws Exception {
    OddEndpoints handler = context.getBean(OddEndpoints.class);
    handler.duringTry(() -> post(by, outsider.address() + "/200"));
    assertThatThrownBy(() -> work.required(handler::attempt))
        .hasStackTraceContaining("outsideEffects = true");
    assertThat(outsider.requests).isEmpty();

    handler.duringTry(() -> work.outside(() -> post(by, outsider.address() + "/200")));
    work.required(handler::attempt);
    assertThat(outsider.requests).containsExactly("POST []");
  }

  @Test
  void anXidAloneOrWithAGuessedTicketIsRefusedAndHarmsNothing() throws Exception {
    HttpClient stranger = HttpClient.newHttpClient();
    work.named(
        "guessed",
        () -> {
          store.note("healthy");
          for (String how : List.of("write", "throws")) {
            HttpRequest.Builder request =
                HttpRequest.newBuilder(URI.create(self + "/closed/" + how))
                    .version(HttpClient.Version.HTTP_1_1)
                    .header("Entente-Xid", "named-guessed")
                    .POST(HttpRequest.BodyPublishers.noBody());
            HttpResponse<String> bare =
                stranger.send(request.build(), HttpResponse.BodyHandlers.ofString());
            assertThat(bare.statusCode()).isEqualTo(403);
            assertThat(bare.body()).contains("entente.http.join-paths");
            request.header("Entente-Ticket", "a".repeat(22));
            assertThat(
                    stranger
                        .send(request.build(), HttpResponse.BodyHandlers.ofString())
                        .statusCode())
                .isEqualTo(403);
          }
        });
    assertThat(settledNotes()).containsExactly("healthy");
  }
}
