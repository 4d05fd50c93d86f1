package io.entente.spring.internal.web.server;

import io.entente.spring.internal.web.TransactionHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** Refuses a transaction's writes in a WebFlux service, where nothing would undo them. */
public final class ReactiveJoinFilter implements WebFilter {
  private final OpenPaths joinedByHand;

  public ReactiveJoinFilter(OpenPaths joinedByHand) {
    this.joinedByHand = joinedByHand;
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
    ServerHttpRequest request = exchange.getRequest();
    if (request.getHeaders().getFirst(TransactionHeaders.XID) == null
        || request.getHeaders().getFirst(TransactionHeaders.PHASE) != null
        || TransactionHeaders.onlyReads(request.getMethod().name())
        || joinedByHand.cover(request.getPath().pathWithinApplication())) {
      return chain.filter(exchange);
    }
    ServerHttpResponse response = exchange.getResponse();
    response.setStatusCode(HttpStatus.NOT_IMPLEMENTED);
    response.getHeaders().setContentType(MediaType.APPLICATION_PROBLEM_JSON);
    byte[] problem =
        ProblemResponses.document(
            HttpStatus.NOT_IMPLEMENTED,
            "a WebFlux service does not join transactions by itself; add it to the caller's"
                + " entente.http.outside-hosts, or call entente.join in the handler and add its"
                + " path to entente.http.join-paths");
    return response.writeWith(Mono.just(response.bufferFactory().wrap(problem)));
  }
}
