package io.entente.spring.internal.web.client;

import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiPredicate;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpRequest;
import org.springframework.http.client.BufferingClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpRequestExecution;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.http.client.InterceptingClientHttpRequestFactory;

/**
 * Takes the place of the rest of a RestClient's or a RestTemplate's chain. It follows redirects
 * below the last interceptor, as the transport would, so that none adds credentials for a new host.
 */
final class BlockingRedirects {
  private static final String CHAIN =
      "org.springframework.http.client.InterceptingClientHttpRequest";

  private final Transports transports = new Transports();

  /** Gives what comes after the starter's interceptor. */
  ClientHttpRequestExecution after(
      ClientHttpRequestInterceptor own,
      HttpRequest request,
      ClientHttpRequestExecution springs,
      Redirects redirects) {
    Object chain =
        PrivateFields.layers(request, HttpRequest.class).stream()
            .filter(layer -> layer.getClass().getName().equals(CHAIN))
            .filter(layer -> interceptorsOf(layer).contains(own))
            .findFirst()
            .orElseThrow(
                () ->
                    Redirects.unstoppable(
                        "make ententeInterceptor the client's first interceptor"));
    List<Object> later = new ArrayList<>(interceptorsOf(chain));
    later.subList(0, later.indexOf(own)).clear();
    if (PrivateFields.find(springs, "iterator") != null) {
      // Spring 6 would go on after the starter's interceptor when an earlier one retries.
      PrivateFields.set(springs, "iterator", List.copyOf(later).iterator());
    }
    ClientHttpRequestFactory transport =
        unwrap(PrivateFields.get(chain, "requestFactory", ClientHttpRequestFactory.class), later);
    later.removeIf(own::equals);
    ClientHttpRequestExecution execution =
        (last, body) -> follow(buffered(transport, chain, last), last, body, redirects);
    for (int i = later.size() - 1; i >= 0; i--) {
      ClientHttpRequestInterceptor interceptor = (ClientHttpRequestInterceptor) later.get(i);
      ClientHttpRequestExecution next = execution;
      execution = (passed, body) -> interceptor.intercept(passed, body, next);
    }
    return execution;
  }

  /** A RestTemplate gives its factory out with its interceptors, which this moves to the list. */
  private static ClientHttpRequestFactory unwrap(
      ClientHttpRequestFactory factory, List<Object> interceptors) {
    if (factory instanceof InterceptingClientHttpRequestFactory nested) {
      interceptors.addAll(interceptorsOf(nested));
      return unwrap(nested.getDelegate(), interceptors);
    } else if (factory.getClass() == BufferingClientHttpRequestFactory.class) {
      return new BufferingClientHttpRequestFactory(
          unwrap(((BufferingClientHttpRequestFactory) factory).getDelegate(), interceptors));
    }
    return factory;
  }

  private static List<?> interceptorsOf(Object owner) {
    return PrivateFields.get(owner, "interceptors", List.class);
  }

  /** From Spring 7 on, the chain itself may have to buffer a response. */
  @SuppressWarnings("unchecked")
  private static ClientHttpRequestFactory buffered(
      ClientHttpRequestFactory factory, Object chain, HttpRequest request) {
    var buffers = (BiPredicate<URI, HttpMethod>) PrivateFields.find(chain, "bufferingPredicate");
    return buffers != null && buffers.test(request.getURI(), request.getMethod())
        ? new BufferingClientHttpRequestFactory(factory)
        : factory;
  }

  private ClientHttpResponse follow(
      ClientHttpRequestFactory factory, HttpRequest first, byte[] body, Redirects redirects)
      throws IOException {
    AtomicBoolean follows = new AtomicBoolean();
    ClientHttpRequestFactory stopped =
        (address, method) -> {
          ClientHttpRequest request = factory.createRequest(address, method);
          PrivateFields.layers(request, ClientHttpRequest.class)
              .forEach(layer -> transports.stop(layer, null, follows));
          return request;
        };
    HttpHeaders headers = new HttpHeaders();
    first.getHeaders().forEach((name, values) -> headers.put(name, new ArrayList<>(values)));
    URI address = first.getURI();
    while (true) {
      // A chain with no interceptors hands the body over as Spring's own would have.
      ClientHttpRequest request =
          new InterceptingClientHttpRequestFactory(stopped, List.of())
              .createRequest(address, first.getMethod());
      headers.forEach(request.getHeaders()::put);
      request.getAttributes().putAll(first.getAttributes());
      request.getBody().write(body);
      ClientHttpResponse response = request.execute();
      Redirects.Hop hop;
      try {
        int status = response.getStatusCode().value();
        String location = follows.get() ? response.getHeaders().getFirst("Location") : null;
        hop = redirects.next(address.toString(), status, location);
      } catch (IOException | RuntimeException e) {
        response.close();
        throw e;
      }
      if (hop == null) {
        return response;
      }
      response.close();
      hop.setHeaders(headers);
      address = hop.address();
    }
  }
}
