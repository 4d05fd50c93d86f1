package io.entente.spring.tests.startup;

import feign.Feign;
import feign.RequestLine;
import io.entente.spring.GlobalTransactional;
import io.entente.spring.SagaStep;
import io.entente.spring.TccBranch;
import io.entente.spring.tests.startup.EscapeContexts.Service;
import io.entente.spring.tests.startup.EscapeContexts.Starts;
import io.entente.spring.tests.startup.EscapeContexts.Stops;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URL;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.http.HttpMethod;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestOperations;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.client.support.RestClientAdapter;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.service.annotation.PostExchange;
import org.springframework.web.service.invoker.HttpServiceProxyFactory;

/** Beans that send requests. */
final class HttpClientCases {
  private HttpClientCases() {}

  interface Payments {
    @PostExchange("/payments")
    @RequestLine("POST /payments")
    void charge();
  }

  static Payments over(RestClient client) {
    return HttpServiceProxyFactory.builderFor(RestClientAdapter.create(client))
        .build()
        .createClient(Payments.class);
  }

  @Stops({"RestClient.post", "HTTP client that does not carry"})
  static class Created extends Service {
    @GlobalTransactional
    public void run() {
      RestClient.create().post().uri(URL).retrieve().toBodilessEntity();
    }
  }

  @Stops("RestClient.get")
  static class BuiltInHelper extends Service {
    @GlobalTransactional
    public void run(long amount, double rate) {
      RestClient client = amount * rate > 1L << amount ? build() : null;
      client.get().retrieve();
    }

    private static RestClient build() {
      return RestClient.builder().baseUrl(URL).build();
    }
  }

  @Stops("RestClient.post")
  static class ChosenInLoop {
    @GlobalTransactional
    public void run(List<String> hosts) {
      RestClient last = null;
      for (String host : hosts) {
        last = RestClient.create(host);
      }
      last.post();
    }
  }

  @Stops("WebClient.post")
  static class ReactiveInField {
    private final WebClient own = WebClient.builder().build();

    @GlobalTransactional
    public void run() {
      own.post().retrieve().toBodilessEntity().block();
    }
  }

  @Stops("RestOperations.delete")
  static class InField extends Service {
    private final RestOperations own = new RestTemplate();

    @GlobalTransactional
    public void run() {
      own.delete(URL);
    }
  }

  static final class Requests {
    private static final RestTemplate SHARED = new RestTemplate();

    static void send() {
      SHARED.delete(Service.URL);
    }
  }

  @Stops("InStaticField.run -> Requests.send")
  static class InStaticField {
    @GlobalTransactional
    public void run() {
      Requests.send();
    }
  }

  @Stops("RestTemplate.delete")
  static class BuiltAtFirstUse extends Service {
    private RestTemplate own;

    private synchronized RestTemplate own() {
      if (own == null) {
        own = new RestTemplate();
      }
      return own;
    }

    @GlobalTransactional
    public void run() {
      own().delete(URL);
    }
  }

  @Stops("RestClient.post")
  static class OnePerTenant extends Service {
    private final Map<String, RestClient> clients = new ConcurrentHashMap<>();

    @GlobalTransactional
    public void run(String tenant) {
      clients.computeIfAbsent(tenant, RestClient::create).post();
    }
  }

  @Stops("RestTemplate.delete")
  static class OnePerThread extends Service {
    private final ThreadLocal<RestTemplate> own = ThreadLocal.withInitial(RestTemplate::new);

    @GlobalTransactional
    public void run() {
      own.get().delete(URL);
    }
  }

  @Stops("RestClient.post")
  static class FromOwnBuilder {
    private final RestClient.Builder builder = RestClient.builder();

    @GlobalTransactional
    public void run() {
      builder.build().post();
    }
  }

  @Stops("Patient.delete")
  static class Subclassed extends Service {
    static class Patient extends RestTemplate {}

    @GlobalTransactional
    public void run() {
      new Patient().delete(URL);
    }
  }

  @Stops("HttpClient.send")
  static class OfTheJdk extends Service {
    @GlobalTransactional
    public void run() throws Exception {
      HttpClient.newHttpClient()
          .send(
              HttpRequest.newBuilder(URI.create(URL)).build(),
              HttpResponse.BodyHandlers.discarding());
    }
  }

  @Stops("URL.openConnection")
  static class ByUrl {
    @GlobalTransactional
    public int run(URL address) throws IOException {
      return ((HttpURLConnection) address.openConnection()).getResponseCode();
    }
  }

  @Stops("Payments.charge")
  static class FeignInField extends Service {
    private final Payments payments = Feign.builder().target(Payments.class, URL);

    @GlobalTransactional
    public void run() {
      payments.charge();
    }
  }

  @Stops("Payments.charge")
  static class FeignInMethod extends Service {
    @GlobalTransactional
    public void run() {
      Feign.builder().target(Payments.class, URL).charge();
    }
  }

  @Stops("Payments.charge")
  static class InterfaceInField {
    private final Payments payments = over(RestClient.create());

    @GlobalTransactional
    public void run() {
      payments.charge();
    }
  }

  @Stops("Payments.charge")
  static class InterfaceInMethod {
    @GlobalTransactional
    public void run() {
      over(RestClient.create()).charge();
    }
  }

  @Stops({"InStep.book", "outsideEffects = true"})
  static class InStep extends Service {
    @SagaStep("hotel")
    public void book(String room) {
      new RestTemplate().postForLocation(URL, room);
    }

    public void compensate(String room) {}
  }

  @Starts
  static class InHandlers extends Service {
    private final RestTemplate own = new RestTemplate();

    @SagaStep(value = "hotel", outsideEffects = true)
    public void book(String room) {
      own.postForLocation(URL, room);
    }

    public void compensate(String room) {
      own.delete(URL);
    }

    @TccBranch("seat")
    public void hold(String seat) {
      own.getForObject(URL, String.class);
      own.exchange(URL, HttpMethod.GET, null, String.class);
      CompletableFuture.runAsync(this::write).join();
    }

    public void confirm(String seat) {
      own.put(URL, seat);
    }

    public void cancel(String seat) {}
  }

  @Starts(with = InHandlers.class)
  static class CallsHandlers {
    @Autowired InHandlers handlers;

    @GlobalTransactional
    public void run() {
      handlers.book("single");
      handlers.hold("1A");
    }
  }

  @Starts
  static class Managed extends Service {
    private final RestTemplate template;
    private final RestClient client;
    private final Payments payments;
    private final RestTemplate unused = new RestTemplate();
    private RestTemplate setLater;

    Managed(RestTemplate template, RestClient client) {
      this.template = template;
      this.client = client;
      payments = over(client);
    }

    public void set(RestTemplate given) {
      setLater = given;
      unused.delete(URL);
    }

    @GlobalTransactional
    public void run(RestTemplate given) {
      template.delete(URL);
      client.post();
      client.mutate().baseUrl(URL).build().post();
      RestClient.create(template).post();
      payments.charge();
      over(client).charge();
      setLater.delete(URL);
      given.delete(URL);
    }
  }

  @Starts
  static class WithTheInterceptor extends Service {
    @Autowired
    @Qualifier("ententeInterceptor")
    ClientHttpRequestInterceptor interceptor;

    @GlobalTransactional
    public void template() {
      RestTemplate own = new RestTemplate();
      own.getInterceptors().add(interceptor);
      own.delete(URL);
    }

    @GlobalTransactional
    public void client() {
      RestClient.builder().requestInterceptors(all -> all.add(interceptor)).build().post();
    }
  }

  @Starts
  static class ReadsFiles {
    @GlobalTransactional
    public void run(Path file) throws IOException {
      getClass().getResource("/terms.txt").openStream().close();
      file.toUri().toURL().openStream().close();
      URI.create("file:/" + file).toURL().openStream().close();
    }
  }
}
