package io.entente.spring.internal.web.client;

import java.io.IOException;
import java.net.http.HttpClient;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.http.client.reactive.ClientHttpRequest;
import org.springframework.http.client.reactive.JdkClientHttpConnector;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFunction;
import org.springframework.web.reactive.function.client.ExchangeFunctions;
import org.springframework.web.reactive.function.client.ExchangeStrategies;
import reactor.core.publisher.Mono;

/** Follows a WebClient's redirects in the place of its connector. */
final class ReactiveRedirects {
  private final Transports transports = new Transports();

  Mono<ClientResponse> follow(ClientRequest request, ExchangeFunction end, Redirects redirects) {
    AtomicBoolean follows = new AtomicBoolean();
    return send(request, end, follows)
        .flatMap(
            response -> {
              Redirects.Hop hop;
              try {
                String location =
                    follows.get() ? response.headers().asHttpHeaders().getFirst("Location") : null;
                hop =
                    redirects.next(
                        request.url().toString(), response.statusCode().value(), location);
              } catch (IOException e) {
                return response.releaseBody().then(Mono.error(e));
              }
              if (hop == null) {
                return Mono.just(response);
              }
              return response
                  .releaseBody()
                  .then(Mono.defer(() -> follow(moved(request, hop, end), end, redirects)));
            });
  }

  private static ClientRequest moved(
      ClientRequest request, Redirects.Hop hop, ExchangeFunction end) {
    ClientRequest.Builder next =
        ClientRequest.from(request).url(hop.address()).headers(hop::setHeaders);
    if (hop.leavesOrigin()) {
      if (PrivateFields.find(end, "connector") == null) {
        throw new IllegalTransactionStateException(
            "the redirect to "
                + hop
                + " was not followed, since the WebClient's filters might add credentials to it;"
                + " leave Entente's filter in the builder's list, with no wrapper");
      }
      next.cookies(cookies -> cookies.clear());
    }
    return next.build();
  }

  private Mono<ClientResponse> send(
      ClientRequest request, ExchangeFunction end, AtomicBoolean follows) {
    Object connector = PrivateFields.find(end, "connector");
    if (connector != null && connector.getClass() == JdkClientHttpConnector.class) {
      // Its requests do not know their client, so the connector itself is replaced.
      HttpClient client = PrivateFields.get(connector, "httpClient", HttpClient.class);
      JdkClientHttpConnector twin = new JdkClientHttpConnector(transports.stopped(client, follows));
      ReflectionUtils.shallowCopyFieldState(connector, twin);
      return ExchangeFunctions.create(
              twin, PrivateFields.get(end, "strategies", ExchangeStrategies.class))
          .exchange(request);
    }
    return end.exchange(
        ClientRequest.from(request)
            .httpRequest(
                sent ->
                    PrivateFields.layers(sent, ClientHttpRequest.class)
                        .forEach(layer -> transports.stop(layer, connector, follows)))
            .build());
  }
}
