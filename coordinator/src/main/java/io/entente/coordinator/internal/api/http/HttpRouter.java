package io.entente.coordinator.internal.api.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.entente.coordinator.internal.api.access.TokenAuthenticator;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.internal.RefusedException;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Admits a request by its head alone: its site, its route, its token and its type. */
public final class HttpRouter {
  private static final Pattern JSON = Pattern.compile("(?i)application/json\\s*(;.*)?");
  private static final Pattern BEARER = Pattern.compile("(?i)bearer +(\\S+) *");

  private static final Set<String> API = Set.of("v1", "api");

  private final List<Route> routes;
  private final Route.@Nullable Handler rest;
  private final CrossSiteGuard sites;
  private final TokenAuthenticator authenticator;
  private final Map<String, Unrepeatable> unrepeatable;

  /**
   * Takes a handler for the rest of the API, which another router will admit, or null if there is
   * none.
   */
  public HttpRouter(
      List<Route> routes,
      Route.@Nullable Handler rest,
      CrossSiteGuard sites,
      TokenAuthenticator authenticator,
      Map<String, Unrepeatable> unrepeatable) {
    this.unrepeatable = unrepeatable;
    this.rest = rest;
    this.routes = routes;
    this.sites = sites;
    this.authenticator = authenticator;
  }

  /** Returns the request without its body, or throws why it is refused. */
  ApiRequest admit(HttpRequest head, boolean hasBody, Channel connection, RequestMemory memory) {
    sites.check(head.headers());
    if (!head.uri().startsWith("/")) {
      // Put after the leader's address, anything else could name another host.
      throw RefusedException.invalid("the address must be a path that starts with /");
    }
    QueryStringDecoder target = new QueryStringDecoder(head.uri(), UTF_8, true, 1024, true);
    List<String> segments = segments(target);
    Matcher bearer = BEARER.matcher(head.headers().get(HttpHeaderNames.AUTHORIZATION, ""));
    String token = bearer.matches() ? bearer.group(1) : null;
    // Other coordinators' clients can be given nothing but an address.
    if (segments.size() > 2 && segments.get(0).equals("token") && segments.get(2).equals("api")) {
      token = segments.get(1);
      segments = segments.subList(2, segments.size());
      AddressTokens.check(head.headers(), segments);
    }
    HttpMethod method =
        head.method().equals(HttpMethod.HEAD)
            ? HttpMethod.GET
            : head.method(); // The codec drops the body.
    Set<String> methods = new TreeSet<>();
    for (Route route : routes) {
      List<String> variables = route.match(segments);
      if (variables != null && route.method().equals(method)) {
        Principal who = identify(route, token);
        if (!method.equals(HttpMethod.GET)) {
          checkType(head, hasBody);
        }
        return new ApiRequest(
            route,
            who,
            variables,
            new QueryParameters(target.parameters(), route.parameters()),
            head,
            connection,
            ByteBuffer.allocate(0),
            memory,
            unrepeatable);
      } else if (variables != null) {
        methods.add(route.method().name());
      }
    }
    if (!methods.isEmpty()) {
      throw wrongMethod(methods);
    }
    return new ApiRequest(
        restOf(method, segments),
        authenticator.identify(token),
        List.of(),
        new QueryParameters(Map.of(), null),
        head,
        connection,
        ByteBuffer.allocate(0),
        memory,
        unrepeatable);
  }

  private Route restOf(HttpMethod method, List<String> segments) {
    if (rest == null || segments.size() < 2 || !API.contains(segments.get(0))) {
      throw new Problem.Raised(404, "no-route", "no route is at this path; see /openapi.yaml");
    }
    return new Route(method, "/" + segments.get(0), List.of(), null, rest, null);
  }

  /** Admits and serves a request that has been read whole under another router. */
  CompletableFuture<? extends HttpReply> serve(ApiRequest read) {
    ApiRequest own =
        admit(read.head(), read.body().hasRemaining(), read.connection(), read.memory())
            .with(read.body().array());
    return own.route().handler().serve(own);
  }

  private static Problem.Raised wrongMethod(Set<String> methods) {
    return new Problem.Raised(
        405,
        "method-not-allowed",
        "this path takes " + String.join(" or ", methods),
        Map.of("allow", String.join(", ", methods)));
  }

  private Principal identify(Route route, @Nullable String token) {
    if (route.roles().isEmpty()) {
      return new Principal(null, Map.of());
    }
    Principal who = authenticator.identify(token);
    who.require(route.roles().toArray(Principal.Role[]::new));
    return who;
  }

  private static void checkType(HttpRequest head, boolean hasBody) {
    String type = head.headers().get(HttpHeaderNames.CONTENT_TYPE);
    if (type == null ? hasBody : !JSON.matcher(type).matches()) {
      throw new Problem.Raised(
          415, "unsupported-media-type", "Content-Type must be application/json");
    }
  }

  private static List<String> segments(QueryStringDecoder target) {
    try {
      target.parameters();
      return Arrays.stream(target.rawPath().split("/", -1))
          .skip(1)
          .map(QueryStringDecoder::decodeComponent)
          .toList();
    } catch (IllegalArgumentException e) {
      throw RefusedException.invalid("the address has a malformed % escape");
    }
  }
}
