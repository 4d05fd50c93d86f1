package io.entente.spring.internal.web.client;

import java.net.HttpURLConnection;
import java.net.http.HttpClient;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiPredicate;
import org.apache.hc.client5.http.config.Configurable;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.client5.http.protocol.RedirectStrategy;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.message.BasicHttpResponse;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.eclipse.jetty.client.Request;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the library under one of Spring's requests from following a redirect, for that request
 * only. Spring has no API for it. A library's classes are loaded only when its request is met.
 */
final class Transports {
  private final Map<HttpClient, HttpClient> twins =
      Collections.synchronizedMap(new WeakHashMap<>());

  /**
   * Takes a request that has not been sent, and leaves alone one of no known library, as a mock's.
   *
   * @param connector that of a WebClient, if it can be seen
   * @param follows is set, by the time of the answer, if the library would have followed it
   */
  void stop(Object request, @Nullable Object connector, AtomicBoolean follows) {
    switch (request.getClass().getName().replace("org.springframework.http.client.", "")) {
      case "SimpleClientHttpRequest" -> {
        HttpURLConnection connection =
            PrivateFields.get(request, "connection", HttpURLConnection.class);
        follows.set(connection.getInstanceFollowRedirects());
        connection.setInstanceFollowRedirects(false);
      }
      case "JdkClientHttpRequest" ->
          PrivateFields.set(
              request,
              "httpClient",
              stopped(PrivateFields.get(request, "httpClient", HttpClient.class), follows));
      case "ReactorClientHttpRequest" -> Reactor.stopClient(request, follows);
      case "reactive.ReactorClientHttpRequest" -> Reactor.stopRequest(request, follows);
      case "JettyClientHttpRequest" -> Jetty.stop(request, "request", follows);
      case "reactive.JettyClientHttpRequest" -> Jetty.stop(request, "jettyRequest", follows);
      case "HttpComponentsClientHttpRequest" ->
          Apache.stop(
              PrivateFields.get(request, "httpClient", Object.class),
              request,
              "httpContext",
              follows);
      case "reactive.HttpComponentsClientHttpRequest" ->
          Apache.stop(clientOf(connector, "client"), request, "context", follows);
      case "reactive.JdkClientHttpRequest" -> {
        if (!(clientOf(connector, "httpClient") instanceof HttpClient client) || follows(client)) {
          throw hiddenConnector();
        }
      }
      case "OkHttp3ClientHttpRequest" -> {
        if (PrivateFields.get(
            PrivateFields.get(request, "client", Object.class), "followRedirects", Boolean.class)) {
          throw Redirects.unstoppable("build the OkHttpClient with followRedirects(false)");
        }
      }
      case "InterceptingClientHttpRequest" ->
          throw Redirects.unstoppable(
              "give the interceptors to the client, and not to its request factory");
      default -> {}
    }
  }

  private static Object clientOf(@Nullable Object connector, String field) {
    Object client = PrivateFields.find(connector, field);
    if (client == null) {
      throw hiddenConnector();
    }
    return client;
  }

  private static RuntimeException hiddenConnector() {
    return Redirects.unstoppable(
        "give the WebClient its connector with no wrapper or subclass, and put no wrapper around"
            + " Entente's filter");
  }

  private static boolean follows(HttpClient client) {
    return client.followRedirects() != HttpClient.Redirect.NEVER;
  }

  /** The JDK's client has one policy for all requests, so these go through a twin of it. */
  HttpClient stopped(HttpClient client, AtomicBoolean follows) {
    follows.set(follows(client));
    return follows(client) ? twins.computeIfAbsent(client, Transports::twin) : client;
  }

  private static HttpClient twin(HttpClient client) {
    HttpClient.Builder twin =
        HttpClient.newBuilder()
            .version(client.version())
            .sslContext(client.sslContext())
            .sslParameters(client.sslParameters());
    client.authenticator().ifPresent(twin::authenticator);
    client.connectTimeout().ifPresent(twin::connectTimeout);
    client.cookieHandler().ifPresent(twin::cookieHandler);
    client.executor().ifPresent(twin::executor);
    client.proxy().ifPresent(twin::proxy);
    return twin.build();
  }

  private static final class Reactor {
    static void stopClient(Object request, AtomicBoolean follows) {
      var client =
          PrivateFields.get(request, "httpClient", reactor.netty.http.client.HttpClient.class);
      var rule = client.configuration().followRedirectPredicate();
      if (rule != null) {
        PrivateFields.set(request, "httpClient", client.followRedirect(noting(rule, follows)));
      }
    }

    @SuppressWarnings("unchecked") // The rule gets the arguments that it would have got.
    static void stopRequest(Object request, AtomicBoolean follows) {
      var sent =
          PrivateFields.get(request, "request", reactor.netty.http.client.HttpClientRequest.class);
      if (sent.isFollowRedirect()) {
        BiPredicate<Object, Object> rule =
            PrivateFields.get(sent, "followRedirectPredicate", BiPredicate.class);
        PrivateFields.set(sent, "followRedirectPredicate", noting(rule, follows));
      }
    }

    private static <Q, A> BiPredicate<Q, A> noting(BiPredicate<Q, A> rule, AtomicBoolean follows) {
      return (request, answer) -> {
        follows.set(rule.test(request, answer));
        return false;
      };
    }
  }

  private static final class Jetty {
    static void stop(Object request, String field, AtomicBoolean follows) {
      Request sent = PrivateFields.get(request, field, Request.class);
      follows.set(sent.isFollowRedirects());
      sent.followRedirects(false);
    }
  }

  private static final class Apache {
    /** A request's settings come before its context's, and those before the client's. */
    static void stop(Object client, Object request, String contextField, AtomicBoolean follows) {
      HttpRequest sent = PrivateFields.get(request, "httpRequest", HttpRequest.class);
      HttpClientContext context =
          HttpClientContext.cast(PrivateFields.get(request, contextField, HttpContext.class));
      RequestConfig own = configOf(sent);
      RequestConfig given = own != null ? own : context.getRequestConfig();
      given = given != null ? given : configOf(client);
      given = given != null ? given : RequestConfig.DEFAULT;
      follows.set(given.isRedirectsEnabled() && hasStrategyToFollow(client, sent, context));
      RequestConfig stopped = RequestConfig.copy(given).setRedirectsEnabled(false).build();
      context.setRequestConfig(stopped);
      if (own != null) {
        PrivateFields.set(sent, "requestConfig", stopped);
      }
    }

    private static @Nullable RequestConfig configOf(Object owner) {
      return owner instanceof Configurable configurable ? configurable.getConfig() : null;
    }

    /** A client that was built to follow nothing does not show it in its settings. */
    private static boolean hasStrategyToFollow(
        Object client, HttpRequest sent, HttpContext context) {
      Object first = PrivateFields.find(client, "execChain");
      for (Object link = first; link != null; link = PrivateFields.find(link, "next")) {
        if (PrivateFields.find(PrivateFields.find(link, "handler"), "redirectStrategy")
            instanceof RedirectStrategy strategy) {
          HttpResponse sample = new BasicHttpResponse(302);
          sample.setHeader("Location", "/");
          try {
            return strategy.isRedirected(sent, sample, context);
          } catch (HttpException e) {
            return false;
          }
        }
      }
      return first == null;
    }
  }
}
