package io.entente.spring.internal.web.client;

import static java.util.Objects.requireNonNull;

import feign.Capability;
import feign.Client;
import feign.Contract;
import feign.InvocationHandlerFactory;
import feign.MethodMetadata;
import feign.Request;
import feign.Response;
import feign.Target;
import io.entente.sdk.Transaction;
import io.entente.spring.internal.advice.ServedBarrier;
import io.entente.spring.internal.propagation.CarrierRecognizer;
import io.entente.spring.internal.web.TransactionHeaders;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.net.URI;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** Has every OpenFeign client carry the transaction, and lets no fallback stand in for a write. */
public final class FeignClients implements Capability, CarrierRecognizer {
  private final OutgoingRequests outgoing;

  /** The HTTP method of each Java method that writes. */
  private final Map<Method, String> writes = new ConcurrentHashMap<>();

  /** The writes that have not succeeded yet, known by the identity of their arguments' array. */
  private final Set<Object> pending = ConcurrentHashMap.newKeySet();

  public FeignClients(OutgoingRequests outgoing) {
    this.outgoing = outgoing;
  }

  @Override
  public Client enrich(Client client) {
    return new CarryingClient(client, outgoing);
  }

  @Override
  public boolean carries(Object candidate) {
    return candidate instanceof CarryingClient;
  }

  @Override
  public Contract enrich(Contract contract) {
    return type -> {
      List<MethodMetadata> methods = contract.parseAndValidateMetadata(type);
      for (MethodMetadata each : methods) {
        String verb = each.template().method();
        if (verb != null && !TransactionHeaders.onlyReads(verb)) {
          writes.put(each.method(), verb);
        }
      }
      return methods;
    };
  }

  /** An open breaker calls its fallback and sends nothing, so the client alone would not see it. */
  @Override
  public InvocationHandlerFactory enrich(InvocationHandlerFactory factory) {
    return (target, dispatch) -> {
      Map<Method, InvocationHandlerFactory.MethodHandler> watched = new LinkedHashMap<>();
      dispatch.forEach((method, handler) -> watched.put(method, watch(handler)));
      InvocationHandler inner = factory.create(target, watched);
      return (proxy, method, arguments) -> invoke(inner, target, proxy, method, arguments);
    };
  }

  private InvocationHandlerFactory.MethodHandler watch(
      InvocationHandlerFactory.MethodHandler handler) {
    return arguments -> {
      Object result = handler.invoke(arguments);
      if (arguments != null) {
        pending.remove(arguments);
      }
      return result;
    };
  }

  private @Nullable Object invoke(
      InvocationHandler inner,
      Target<?> target,
      Object proxy,
      Method method,
      Object @Nullable [] given)
      throws Throwable {
    if (ReflectionUtils.isEqualsMethod(method)) {
      return proxy == requireNonNull(given)[0]; // Feign's own knows only its own handlers.
    }
    Transaction tx = outgoing.transaction();
    String verb = writes.get(method);
    if (verb != null && tx == null && ServedBarrier.undecided() != null) {
      // Here no fallback can hide the refusal.
      outgoing.requireDeclaredByHandler(verb, urlOf(target, given == null ? new Object[0] : given));
    }
    if (tx == null || verb == null) {
      return inner.invoke(proxy, method, given);
    }
    Object[] arguments = given == null ? new Object[0] : given;
    pending.add(arguments);
    try {
      return inner.invoke(proxy, method, arguments);
    } finally {
      if (pending.remove(arguments)) {
        outgoing.missed(
            tx, target.type().getSimpleName() + "." + method.getName(), urlOf(target, arguments));
      }
    }
  }

  /** A parameter that is a URI takes the place of the client's own. */
  private static String urlOf(Target<?> target, Object[] arguments) {
    return Stream.of(arguments)
        .filter(URI.class::isInstance)
        .findFirst()
        .map(Object::toString)
        .orElseGet(target::url);
  }

  private record CarryingClient(Client client, OutgoingRequests outgoing) implements Client {
    @Override
    public Response execute(Request request, Request.Options options) throws IOException {
      try (OutgoingRequests.Exchange exchange =
          outgoing.open(outgoing.transaction(), request.httpMethod().name(), request.url())) {
        if (exchange == null) {
          return client.execute(request, options);
        }
        Response response = null;
        try {
          Request sent =
              with(request, request.url(), TransactionHeaders.CARRIED, exchange.headers());
          response =
              exchange.carries() && options.isFollowRedirects()
                  ? follow(sent, options, outgoing.redirectsOf(exchange))
                  : client.execute(sent, options);
          exchange.answered(response.status(), header(response, TransactionHeaders.JOINED));
          return response;
        } catch (IOException | RuntimeException e) {
          exchange.failed(e);
          if (response != null) {
            response.close();
          }
          throw e;
        }
      }
    }

    private Response follow(Request first, Request.Options given, Redirects redirects)
        throws IOException {
      Request.Options options =
          new Request.Options(
              given.connectTimeout(),
              given.connectTimeoutUnit(),
              given.readTimeout(),
              given.readTimeoutUnit(),
              false);
      Response response = client.execute(first, options);
      while (true) {
        Request last = response.request(); // A load balancer has put an instance's address in it.
        Redirects.Hop hop;
        try {
          hop = redirects.next(last.url(), response.status(), header(response, "Location"));
        } catch (IOException e) {
          response.close();
          throw e;
        }
        if (hop == null) {
          return response;
        }
        response.close();
        Request next = with(last, hop.address().toString(), hop.dropped(), hop.added());
        response = direct().execute(next, options);
      }
    }

    /** Spring Cloud's load balancer would take a redirect's host for the name of a service. */
    private Client direct() {
      return PrivateFields.layers(client, Client.class).stream()
          .filter(layer -> layer.getClass().getName().endsWith("LoadBalancerClient"))
          .findFirst()
          .map(
              balancer ->
                  PrivateFields.find(balancer, "delegate") instanceof Client own ? own : client)
          .orElse(client);
    }

    private static @Nullable String header(Response response, String name) {
      return response.headers().getOrDefault(name, List.of()).stream().findFirst().orElse(null);
    }

    private static Request with(
        Request request, String url, List<String> dropped, Map<String, String> added) {
      Map<String, Collection<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      headers.putAll(request.headers());
      dropped.forEach(headers::remove);
      added.forEach((name, value) -> headers.put(name, List.of(value)));
      return Request.create(
          request.httpMethod(),
          url,
          headers,
          request.body(),
          request.charset(),
          request.requestTemplate());
    }
  }
}
