package io.entente.coordinator.internal.dispatch.http;

import static java.util.Objects.requireNonNullElse;

import io.entente.coordinator.internal.dispatch.UrlCaller;
import io.entente.coordinator.internal.httpclient.HttpConnectionPool;
import io.entente.protocol.internal.Url;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.plan.Trace;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.util.AsciiString;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;

/** Writes the request of an attempt: its dialect's part, and the headers that every call has. */
final class RequestComposer {
  private static final AsciiString HOST = AsciiString.cached("Host");
  private static final AsciiString USER_AGENT = AsciiString.cached("User-Agent");
  private static final AsciiString CONTENT_TYPE = AsciiString.cached("Content-Type");
  private static final AsciiString CONTENT_LENGTH = AsciiString.cached("Content-Length");
  private static final AsciiString TRACEPARENT = AsciiString.cached("traceparent");
  private static final AsciiString XID = AsciiString.cached("Entente-Xid");
  private static final AsciiString BEGAN = AsciiString.cached("Entente-Began");
  private static final AsciiString BRANCH = AsciiString.cached("Entente-Branch");
  private static final AsciiString PHASE = AsciiString.cached("Entente-Phase");
  private static final AsciiString DECIDED = AsciiString.cached("Entente-Decided");
  private static final AsciiString ENTENTE = AsciiString.cached("Entente");

  private final List<SigningKey> keys;

  RequestComposer(List<SigningKey> keys) {
    this.keys = keys;
  }

  HttpRequest head(Url url, UrlCaller.Attempt attempt, HttpDialect.Outgoing outgoing) {
    Invocation call = attempt.invocation();
    String query =
        url.query()
            + (url.query().isEmpty() || outgoing.query().isEmpty() ? "" : "&")
            + outgoing.query();
    String target = url.path() + (query.isEmpty() ? "" : "?" + query);
    HttpRequest request =
        new DefaultHttpRequest(
            HttpVersion.HTTP_1_1,
            outgoing.body() == null ? HttpMethod.GET : HttpMethod.POST,
            target.startsWith("//") ? target.replaceFirst("/+", "/") : target);
    HttpHeaders headers = request.headers();
    headers.add(HOST, HttpConnectionPool.host(url));
    headers.add(USER_AGENT, ENTENTE);
    headers.add(CONTENT_TYPE, HttpHeaderValues.APPLICATION_JSON);
    Trace trace = call.trace() != null ? call.trace() : Trace.derived(call.began(), call.xid());
    headers.add(TRACEPARENT, trace.traceparent());
    if (!trace.state().isEmpty()) {
      headers.add("tracestate", trace.state());
    }
    String credentials = url.basicCredentials();
    if (credentials != null) {
      headers.add("Authorization", "Basic " + credentials);
    }
    if (attempt.plan().foreign() != null) {
      attempt.plan().foreign().headers().forEach((name, value) -> headers.set(name, value.strip()));
    }
    headers.add(XID, call.xid());
    headers.add(BEGAN, Long.toString(call.began()));
    headers.add(BRANCH, call.branch());
    headers.add(PHASE, call.phase().key());
    if (call.decided()) {
      headers.add(DECIDED, "true");
    }
    List<byte[]> body = requireNonNullElse(outgoing.body(), List.of());
    if (outgoing.body() != null) {
      headers.addInt(CONTENT_LENGTH, length(body));
    }
    sign(request, url, call, body);
    return request;
  }

  /** It shares the bytes of its parts, which may be those that the transaction holds. */
  static ByteBuf body(HttpDialect.Outgoing outgoing) {
    return outgoing.body() == null
        ? Unpooled.EMPTY_BUFFER
        : Unpooled.wrappedBuffer(outgoing.body().toArray(byte[][]::new));
  }

  private static int length(List<byte[]> body) {
    int length = 0;
    for (byte[] part : body) {
      length += part.length;
    }
    return length;
  }

  private void sign(HttpRequest request, Url url, Invocation call, List<byte[]> body) {
    List<SigningKey> signing =
        keys.isEmpty() ? keys : keys.stream().filter(key -> key.covers(url)).toList();
    if (signing.isEmpty()) {
      return;
    }
    String time = Long.toString(Instant.now().getEpochSecond());
    String head =
        String.join(
            "\n",
            time,
            request.uri(),
            call.xid(),
            Long.toString(call.began()),
            call.branch(),
            call.phase().key(),
            Boolean.toString(call.decided()),
            "");
    request
        .headers()
        .add(
            "Entente-Signature",
            "t="
                + time
                + signing.stream()
                    .map(key -> ",v1=" + key.sign(head, body))
                    .collect(Collectors.joining()));
  }
}
