package io.entente.spring.tests.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.test.web.client.match.MockRestRequestMatchers.header;
import static org.springframework.test.web.client.response.MockRestResponseCreators.withSuccess;

import feign.Client;
import feign.Feign;
import feign.Request;
import feign.RequestLine;
import feign.Retryer;
import io.entente.spring.internal.web.client.FeignClients;
import io.entente.spring.tests.support.AnnotatedCalls;
import io.entente.spring.tests.support.DefaultApplication;
import io.entente.spring.tests.support.OutsideServer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.http.HttpMethod;
import org.springframework.http.client.BufferingClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.http.client.InterceptingClientHttpRequestFactory;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.ReactorClientHttpRequestFactory;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.http.client.reactive.ClientHttpConnector;
import org.springframework.http.client.reactive.JdkClientHttpConnector;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.test.web.client.MockRestServiceServer;
import org.springframework.util.ClassUtils;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ExchangeFilterFunctions;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.netty.resources.ConnectionProvider;

/**
 * Redirects of a transaction's requests. The profile {@code transports} adds Apache's and Jetty's
 * clients, which would become the default of every other test.
 */
@DirtiesContext
class RedirectsTest extends DefaultApplication {
  private static final String CARRIED = "[Entente-request, Entente-ticket, Entente-xid]";
  private static OutsideServer inside;
  private static OutsideServer outside;

  @Autowired RestClient.Builder rest;
  @Autowired WebClient.Builder web;
  @Autowired FeignClients capability;

  interface Files {
    @RequestLine("GET")
    feign.Response get(URI address);

    @RequestLine("POST")
    feign.Response post(URI address);
  }

  /** Like Spring Cloud's, it takes every host for the name of a service. */
  record NamedLoadBalancerClient(Client delegate) implements Client {
    @Override
    public feign.Response execute(Request request, Request.Options options) throws IOException {
      String url = request.url().replaceFirst("http://[^/]*", inside.address());
      return delegate.execute(
          Request.create(request.httpMethod(), url, request.headers(), null, null, null), options);
    }
  }

  @BeforeAll
  static void start() throws IOException {
    inside = new OutsideServer();
    outside = new OutsideServer();
  }

  @DynamicPropertySource
  static void declare(DynamicPropertyRegistry settings) {
    settings.add("entente.http.outside-hosts", () -> "127.0.0.1:" + outside.port());
  }

  @BeforeEach
  void forget() {
    for (OutsideServer each : List.of(inside, outside)) {
      each.requests.clear();
      each.credentials.clear();
    }
  }

  @AfterAll
  static void stop() {
    inside.close();
    outside.close();
  }

  static Stream<String> clients() {
    List<String> transports = new ArrayList<>(List.of("Boot", "Jdk", "Reactor"));
    if (ClassUtils.isPresent("org.eclipse.jetty.client.HttpClient", null)) {
      transports.addAll(List.of("HttpComponents", "Jetty"));
    }
    return Stream.concat(
        transports.stream().flatMap(each -> Stream.of("RestClient " + each, "WebClient " + each)),
        Stream.of("RestClient Buffering", "RestClient Nested", "RestTemplate Simple", "Feign Own"));
  }

  static Stream<String> configurableClients() {
    return clients().filter(by -> !by.matches(".* (Boot|Jetty|Simple)|WebClient HttpComponents"));
  }

  private static HttpClient jdk(boolean follows) {
    return HttpClient.newBuilder()
        .version(HttpClient.Version.HTTP_1_1)
        .followRedirects(follows ? HttpClient.Redirect.NORMAL : HttpClient.Redirect.NEVER)
        .build();
  }

  private static reactor.netty.http.client.HttpClient reactor(boolean follows) {
    return reactor.netty.http.client.HttpClient.create()
        .followRedirect((request, response) -> follows && response.status().code() / 100 == 3);
  }

  private static Object springs(String name) {
    return BeanUtils.instantiateClass(
        ClassUtils.resolveClassName("org.springframework.http.client." + name, null));
  }

  /** An expression, since the tests also compile without Apache's classes. */
  private static ClientHttpRequestFactory apache(boolean follows) {
    return new SpelExpressionParser()
        .parseExpression(
            "new org.springframework.http.client.HttpComponentsClientHttpRequestFactory("
                + "T(org.apache.hc.client5.http.impl.classic.HttpClients).custom()"
                + (follows ? "" : ".disableRedirectHandling()")
                + ".build())")
        .getValue(ClientHttpRequestFactory.class);
  }

  private static ClientHttpRequestFactory factory(String transport, boolean follows) {
    return switch (transport) {
      case "Jdk" -> new JdkClientHttpRequestFactory(jdk(follows));
      case "Reactor" -> new ReactorClientHttpRequestFactory(reactor(follows));
      case "HttpComponents" -> apache(follows);
      case "Buffering" -> new BufferingClientHttpRequestFactory(factory("Jdk", follows));
      case "Nested" -> new InterceptingClientHttpRequestFactory(factory("Jdk", follows), List.of());
      default -> (ClientHttpRequestFactory) springs(transport + "ClientHttpRequestFactory");
    };
  }

  private static ClientHttpConnector connector(String transport, boolean follows) {
    return switch (transport) {
      case "Jdk" -> new JdkClientHttpConnector(jdk(follows));
      case "Reactor" -> new ReactorClientHttpConnector(reactor(follows));
      default -> (ClientHttpConnector) springs("reactive." + transport + "ClientHttpConnector");
    };
  }

  /** Gives the status. Each client adds its credentials after the starter has had its turn. */
  private int send(String by, boolean follows, HttpMethod method, String url) {
    String transport = by.split(" ")[1];
    URI address = URI.create(url);
    ClientHttpRequestInterceptor signing =
        (request, body, execution) -> {
          request.getHeaders().setBearerAuth("secret");
          return execution.execute(request, body);
        };
    if (by.startsWith("Feign")) {
      Files files = feign(new Client.Default(null, null), follows);
      try (feign.Response response =
          method == HttpMethod.GET ? files.get(address) : files.post(address)) {
        return response.status();
      }
    } else if (by.startsWith("RestTemplate")) {
      RestTemplate template = new RestTemplate(new SimpleClientHttpRequestFactory());
      template.getInterceptors().add(signing);
      context.getAutowireCapableBeanFactory().initializeBean(template, "template");
      return template.exchange(address, method, null, Void.class).getStatusCode().value();
    } else if (by.startsWith("RestClient")) {
      RestClient.Builder builder = rest.clone().requestInterceptor(signing);
      if (!transport.equals("Boot")) {
        builder.requestFactory(factory(transport, follows));
      }
      RestClient.ResponseSpec answer = builder.build().method(method).uri(address).retrieve();
      return answer.toBodilessEntity().getStatusCode().value();
    }
    WebClient.Builder builder =
        web.clone()
            .filter(
                (request, next) ->
                    next.exchange(
                        ClientRequest.from(request)
                            .header("Authorization", "Bearer secret")
                            .build()));
    if (!transport.equals("Boot")) {
      builder.clientConnector(connector(transport, follows));
    }
    WebClient.ResponseSpec answer = builder.build().method(method).uri(address).retrieve();
    return answer.toBodilessEntity().block().getStatusCode().value();
  }

  private Files feign(Client client, boolean follows) {
    return Feign.builder()
        .client(client)
        .addCapability(capability)
        .retryer(Retryer.NEVER_RETRY)
        .options(new Request.Options(Duration.ofMinutes(1), Duration.ofMinutes(1), follows))
        .requestInterceptor(request -> request.header("Authorization", "Bearer secret"))
        .target(Files.class, inside.address());
  }

  private int get(String by, String url) {
    return send(by, true, HttpMethod.GET, url);
  }

  private static String leadingOutside(int status) {
    return inside.address() + "/" + status + "?" + outside.address() + "/200";
  }

  @ParameterizedTest
  @MethodSource("clients")
  void aReadIsFollowedOutsideWithNoHeadersAndNoCredentials(String by) throws Exception {
    work.required(() -> assertThat(get(by, leadingOutside(302))).isEqualTo(200));

    assertThat(inside.requests).containsExactly("GET " + CARRIED);
    assertThat(outside.requests).containsExactly("GET []");
    assertThat(outside.credentials).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("clients")
  void aReadIsFollowedInsideWithBoth(String by) throws Exception {
    work.required(() -> assertThat(get(by, inside.address() + "/307?/200")).isEqualTo(200));

    assertThat(inside.requests).containsExactly("GET " + CARRIED, "GET " + CARRIED);
    assertThat(inside.credentials).containsExactly("Bearer secret", "Bearer secret");
  }

  @ParameterizedTest
  @MethodSource("clients")
  void aWriteIsNotFollowed(String by) {
    dooms("answered 307", () -> send(by, true, HttpMethod.POST, leadingOutside(307)));

    assertThat(outside.requests).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("configurableClients")
  void aClientThatFollowsNothingGetsTheRedirect(String by) throws Exception {
    work.required(
        () -> assertThat(send(by, false, HttpMethod.GET, leadingOutside(302))).isEqualTo(302));

    assertThat(outside.requests).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"RestClient Boot", "WebClient Boot", "Feign Own"})
  void aLongChainEnds(String by) {
    String chain = inside.address() + "/302?".repeat(30) + "/200";

    assertThatThrownBy(() -> work.required(() -> get(by, chain)))
        .hasStackTraceContaining("more than 20 redirects");
  }

  @Test
  void aClientStillFollowsByItselfAfterATransaction() throws Exception {
    RestClient client = rest.clone().requestFactory(factory("Jdk", true)).build();
    AnnotatedCalls.Task read =
        () -> client.get().uri(leadingOutside(302)).retrieve().toBodilessEntity();

    work.required(read);
    read.run();

    assertThat(outside.requests).containsExactly("GET []", "GET []");
  }

  @Test
  void aServiceWithTheStarterMayRedirectOutside() throws Exception {
    work.required(
        () -> get("RestClient Boot", self + "/redirect?to=" + outside.address() + "/200"));

    assertThat(outside.requests).containsExactly("GET []");
  }

  @Test
  void aRedirectGoesPastFeignsLoadBalancer() throws Exception {
    Client balancer = new NamedLoadBalancerClient(new Client.Default(null, null));
    Files files = feign((request, options) -> balancer.execute(request, options), true);

    work.required(() -> files.get(URI.create(leadingOutside(302))).close());

    assertThat(outside.requests).containsExactly("GET []");
  }

  @Test
  void aClientThatCannotBeStoppedIsRefused() {
    ClientHttpConnector hidden = connector("Jdk", true);
    WebClient client = web.clone().clientConnector(hidden::connect).build();

    assertThatThrownBy(() -> work.required(() -> readOutside(client)))
        .hasStackTraceContaining("give the WebClient its connector with no wrapper");
    assertThat(inside.requests).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"Jdk", "Reactor"})
  void aWebClientMayHaveAFilterThatComesFirst(String transport) throws Exception {
    WebClient client =
        web.clone()
            .clientConnector(connector(transport, true))
            .filters(all -> all.add(0, (request, next) -> next.exchange(request)))
            .filter(ExchangeFilterFunctions.basicAuthentication("user", "secret"))
            .build();

    work.required(() -> readOutside(client));

    assertThat(inside.credentials).hasSize(1);
    assertThat(outside.requests).containsExactly("GET []");
    assertThat(outside.credentials).isEmpty();
  }

  @Test
  void aRedirectThatWouldPassTheFiltersAgainIsRefused() {
    WebClient client =
        web.clone()
            .clientConnector(connector("Reactor", true))
            .filters(
                all ->
                    all.replaceAll(own -> (request, next) -> own.filter(request, next::exchange)))
            .build();

    assertThatThrownBy(() -> work.required(() -> readOutside(client)))
        .hasStackTraceContaining("filters might add credentials");
    assertThat(outside.requests).isEmpty();
  }

  @Test
  void anInterceptorThatComesFirstMayRetry() throws Exception {
    ClientHttpRequestInterceptor retrying =
        (request, body, execution) -> {
          execution.execute(request, body).close();
          return execution.execute(request, body);
        };
    RestClient client =
        rest.clone()
            .requestFactory(factory("Jdk", true))
            .requestInterceptors(all -> all.add(0, retrying))
            .build();

    work.required(() -> client.get().uri(leadingOutside(302)).retrieve().toBodilessEntity());

    assertThat(inside.requests).containsExactly("GET " + CARRIED, "GET " + CARRIED);
    assertThat(outside.requests).containsExactly("GET []", "GET []");
  }

  @Test
  void aTemplatesOwnFactoryMayBeWrappedToBuffer() throws Exception {
    RestTemplate template = new RestTemplate();
    context.getAutowireCapableBeanFactory().initializeBean(template, "template");
    template.setRequestFactory(new BufferingClientHttpRequestFactory(template.getRequestFactory()));
    List<String> logged = new ArrayList<>();
    template
        .getInterceptors()
        .add(
            (request, body, execution) -> {
              ClientHttpResponse response = execution.execute(request, body);
              logged.add(new String(response.getBody().readAllBytes(), UTF_8));
              return response;
            });

    followsTheOutcome(
        () ->
            assertThat(template.postForObject(self + "/closed/buffered", "body", String.class))
                .isNotEmpty()
                .isIn(logged));
    work.required(() -> template.getForEntity(URI.create(leadingOutside(302)), Void.class));

    assertThat(outside.requests).containsExactly("GET []");
  }

  @Test
  void followedRedirectsGiveTheirConnectionsBack() throws Exception {
    ConnectionProvider one = ConnectionProvider.create("one", 1);
    var pooled = reactor.netty.http.client.HttpClient.create(one).followRedirect(true);
    WebClient reactive =
        web.clone().clientConnector(new ReactorClientHttpConnector(pooled)).build();
    RestClient blocking =
        rest.clone().requestFactory(new ReactorClientHttpRequestFactory(pooled)).build();
    String chain = inside.address() + "/302?/302?/200";
    try {
      work.required(
          () -> {
            reactive.get().uri(chain).retrieve().toBodilessEntity().block();
            blocking.get().uri(chain).retrieve().toBodilessEntity();
          });
    } finally {
      one.dispose();
    }

    assertThat(inside.requests).hasSize(6);
  }

  private static void readOutside(WebClient client) {
    client.get().uri(leadingOutside(302)).retrieve().toBodilessEntity().block();
  }

  @Test
  void aMockServerIsNoTransport() throws Exception {
    RestClient.Builder builder = rest.clone();
    MockRestServiceServer server = MockRestServiceServer.bindTo(builder).build();
    server.expect(header("Entente-Xid", "named-mocked")).andRespond(withSuccess());

    work.named(
        "mocked", () -> builder.build().get().uri(inside.address()).retrieve().toBodilessEntity());

    server.verify();
  }
}
