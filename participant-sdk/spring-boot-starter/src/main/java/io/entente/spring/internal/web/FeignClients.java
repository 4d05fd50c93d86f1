package io.entente.spring.internal.web;

import feign.Capability;
import feign.Client;
import feign.Request;
import feign.Response;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Has every OpenFeign client pass the xid on. */
public final class FeignClients implements Capability {
  private final Outgoing outgoing;

  public FeignClients(Outgoing outgoing) {
    this.outgoing = outgoing;
  }

  @Override
  public Client enrich(Client client) {
    return (request, options) ->
        outgoing.send(
            request.httpMethod().name(),
            request.url(),
            headers -> client.execute(with(request, headers), options),
            Response::status);
  }

  private static Request with(Request request, Map<String, String> added) {
    if (added.isEmpty()) {
      return request;
    }
    Map<String, Collection<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    headers.putAll(request.headers());
    added.forEach((name, value) -> headers.put(name, List.of(value)));
    return Request.create(
        request.httpMethod(),
        request.url(),
        headers,
        request.body(),
        request.charset(),
        request.requestTemplate());
  }
}
