package io.entente.spring.internal.web.client;

import io.entente.sdk.Transaction;
import io.entente.spring.internal.propagation.CarrierRecognizer;
import io.entente.spring.internal.web.TransactionHeaders;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFilterFunction;
import org.springframework.web.reactive.function.client.ExchangeFunction;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Gives the filter to each bean that is a WebClient or a builder of one. */
public final class WebClients implements BeanPostProcessor, CarrierRecognizer {
  private final OutgoingRequests outgoing;
  private final ExchangeFilterFunction filter =
      (request, next) -> descend(request, (last, end) -> end.exchange(last), next);
  private final ReactiveRedirects redirects = new ReactiveRedirects();

  public WebClients(OutgoingRequests outgoing) {
    this.outgoing = outgoing;
  }

  /**
   * Parts the later filters from the connector, so that redirects are followed below the last,
   * which would otherwise add its credentials for a new host. Spring joins each filter to the rest
   * with a lambda that has captured the two.
   */
  private Mono<ClientResponse> descend(
      ClientRequest request, ExchangeFilterFunction later, ExchangeFunction next) {
    return next.getClass().getNestHost() == ExchangeFilterFunction.class
            && PrivateFields.find(next, "arg$1") instanceof ExchangeFilterFunction following
            && PrivateFields.find(next, "arg$2") instanceof ExchangeFunction rest
        ? descend(request, later.andThen(following), rest)
        : send(request, later, next);
  }

  /**
   * Reactor's context propagation puts the subscriber's transaction on whichever thread this is.
   */
  private Mono<ClientResponse> send(
      ClientRequest request, ExchangeFilterFunction later, ExchangeFunction end) {
    return Mono.defer(
        () -> {
          Transaction tx = outgoing.transaction();
          Mono<ClientResponse> sending = Mono.defer(() -> send(tx, request, later, end));
          return tx != null && Schedulers.isInNonBlockingThread()
              ? sending.subscribeOn(Schedulers.boundedElastic())
              : sending;
        });
  }

  private Mono<ClientResponse> send(
      @Nullable Transaction tx,
      ClientRequest request,
      ExchangeFilterFunction later,
      ExchangeFunction end) {
    OutgoingRequests.Exchange exchange =
        outgoing.open(tx, request.method().name(), request.url().toString());
    if (exchange == null) {
      return later.filter(request, end);
    }
    ExchangeFunction following =
        last -> Mono.defer(() -> redirects.follow(last, end, outgoing.redirectsOf(exchange)));
    ExchangeFunction next = later.apply(exchange.carries() ? following : end);
    AtomicBoolean answered = new AtomicBoolean();
    return Mono.defer(
            () -> next.exchange(ClientRequest.from(request).headers(exchange::setHeaders).build()))
        .flatMap(
            response -> {
              answered.set(true);
              return check(exchange, response);
            })
        .doOnError(exchange::failed)
        .doOnCancel(
            () -> {
              if (!answered.get()) {
                exchange.failed(new IOException(exchange + " was given up before its answer"));
              }
            })
        .doFinally(signal -> exchange.close());
  }

  private static Mono<ClientResponse> check(
      OutgoingRequests.Exchange exchange, ClientResponse response) {
    try {
      exchange.answered(
          response.statusCode().value(),
          response.headers().header(TransactionHeaders.JOINED).stream().findFirst().orElse(null));
      return Mono.just(response);
    } catch (IllegalTransactionStateException e) {
      return response.releaseBody().then(Mono.error(e));
    }
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean instanceof WebClient.Builder builder) {
      equip(builder);
    } else if (bean instanceof WebClient client && isSprings(client)) {
      return client.mutate().filters(this::addTo).build();
    }
    return bean;
  }

  /** A mock has no builder to give. */
  private static boolean isSprings(WebClient client) {
    return client
        .getClass()
        .getName()
        .equals("org.springframework.web.reactive.function.client.DefaultWebClient");
  }

  public void equip(WebClient.Builder builder) {
    builder.filters(this::addTo);
  }

  /** First, so that it sees a service's name before a load balancer replaces that. */
  private void addTo(List<ExchangeFilterFunction> all) {
    if (!all.contains(filter)) {
      all.add(0, filter);
    }
  }

  @Override
  public boolean carries(Object candidate) {
    List<ExchangeFilterFunction> all = new ArrayList<>();
    if (candidate instanceof WebClient.Builder builder) {
      builder.clone().filters(all::addAll);
    } else if (candidate instanceof WebClient client && isSprings(client)) {
      client.mutate().filters(all::addAll);
    }
    return all.contains(filter);
  }
}
