package io.entente.coordinator.internal.api.http;

import io.entente.coordinator.internal.transaction.state.Principal;
import io.netty.handler.codec.http.HttpMethod;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One method and path of the API.
 *
 * @param template a path, whose segments in braces match anything
 * @param roles a token needs one of them; with none, the route needs no token
 * @param parameters those that its query may have, or null for any
 * @param operation its entry in openapi.yaml, which the console's files and other coordinators'
 *     routes lack
 */
public record Route(
    HttpMethod method,
    String template,
    List<Principal.Role> roles,
    @Nullable List<Parameter> parameters,
    Route.Handler handler,
    @Nullable Operation operation) {
  /** Serves a request, on the HTTP thread, so it must not block. */
  public interface Handler {
    CompletableFuture<? extends HttpReply> serve(ApiRequest request);
  }

  public static Route get(String template, Handler handler, Principal.Role... roles) {
    return new Route(HttpMethod.GET, template, List.of(roles), List.of(), handler, null);
  }

  public static Route post(String template, Handler handler, Principal.Role... roles) {
    return new Route(HttpMethod.POST, template, List.of(roles), List.of(), handler, null);
  }

  public static Route put(String template, Handler handler, Principal.Role... roles) {
    return new Route(HttpMethod.PUT, template, List.of(roles), List.of(), handler, null);
  }

  public Route taking(Parameter... known) {
    return new Route(method, template, roles, List.of(known), handler, operation);
  }

  public Route takingAnyQuery() {
    return new Route(method, template, roles, null, handler, operation);
  }

  public Route describedAs(Operation description) {
    return new Route(method, template, roles, parameters, handler, description);
  }

  /** The variables of a path that it matches, or null. */
  @Nullable List<String> match(List<String> segments) {
    List<String> variables = new ArrayList<>(2);
    int from = 1;
    for (String segment : segments) {
      if (from > template.length()) {
        return null;
      }
      int slash = template.indexOf('/', from);
      int to = slash < 0 ? template.length() : slash;
      if (template.startsWith("{", from)) {
        variables.add(segment);
      } else if (segment.length() != to - from || !template.startsWith(segment, from)) {
        return null;
      }
      from = to + 1;
    }
    return from > template.length() ? variables : null;
  }

  @Override
  public String toString() {
    return method + " " + template;
  }
}
