package io.entente.coordinator.internal.dispatch.http;

import static java.util.Objects.requireNonNullElse;

import io.entente.coordinator.internal.dispatch.UrlCaller;
import io.entente.coordinator.internal.httpclient.HttpConnectionPool;
import io.entente.protocol.internal.Url;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.plan.Trace;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.message.BasicHttpRequest;
import org.apache.hc.core5.http.nio.AsyncRequestProducer;
import org.apache.hc.core5.http.nio.support.BasicRequestProducer;

/** Writes the request of an attempt: its dialect's part, and the headers that every call has. */
final class RequestComposer {
  private static final ContentType JSON = ContentType.create("application/json");

  private final List<SigningKey> keys;

  RequestComposer(List<SigningKey> keys) {
    this.keys = keys;
  }

  AsyncRequestProducer compose(Url url, UrlCaller.Attempt attempt, HttpDialect.Outgoing outgoing) {
    Invocation call = attempt.invocation();
    String query =
        url.query()
            + (url.query().isEmpty() || outgoing.query().isEmpty() ? "" : "&")
            + outgoing.query();
    String target = url.path() + (query.isEmpty() ? "" : "?" + query);
    BasicHttpRequest request =
        new BasicHttpRequest(
            outgoing.body() == null ? "GET" : "POST", HttpConnectionPool.host(url), null);
    request.setPath(target.startsWith("//") ? target.replaceFirst("/+", "/") : target);
    request.addHeader("User-Agent", "Entente");
    request.addHeader("Content-Type", JSON.getMimeType());
    Trace trace = call.trace() != null ? call.trace() : Trace.derived(call.began(), call.xid());
    request.addHeader("traceparent", trace.traceparent());
    if (!trace.state().isEmpty()) {
      request.addHeader("tracestate", trace.state());
    }
    String credentials = url.basicCredentials();
    if (credentials != null) {
      request.addHeader("Authorization", "Basic " + credentials);
    }
    if (attempt.plan().foreign() != null) {
      attempt.plan().foreign().headers().forEach(request::setHeader);
    }
    request.addHeader("Entente-Xid", call.xid());
    request.addHeader("Entente-Began", call.began());
    request.addHeader("Entente-Branch", call.branch());
    request.addHeader("Entente-Phase", call.phase().key());
    if (call.decided()) {
      request.addHeader("Entente-Decided", "true");
    }
    List<byte[]> body = requireNonNullElse(outgoing.body(), List.of());
    sign(request, url, call, body);
    return new BasicRequestProducer(
        request, outgoing.body() == null ? null : new StreamedBody(body, JSON));
  }

  private void sign(BasicHttpRequest request, Url url, Invocation call, List<byte[]> body) {
    List<SigningKey> signing = keys.stream().filter(key -> key.covers(url)).toList();
    if (signing.isEmpty()) {
      return;
    }
    String time = Long.toString(Instant.now().getEpochSecond());
    String head =
        String.join(
            "\n",
            time,
            request.getPath(),
            call.xid(),
            Long.toString(call.began()),
            call.branch(),
            call.phase().key(),
            Boolean.toString(call.decided()),
            "");
    request.addHeader(
        "Entente-Signature",
        "t="
            + time
            + signing.stream()
                .map(key -> ",v1=" + key.sign(head, body))
                .collect(Collectors.joining()));
  }
}
