package io.entente.spring.internal.web;

import io.entente.sdk.Entente;
import io.entente.sdk.Transaction;
import java.io.IOException;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Sends a request with its thread's transaction. A write that fails dooms that here too, since it
 * may have been turned away before it joined, or its service may have died before it could say so.
 */
public final class Outgoing {
  private final Supplier<Entente> client;

  /** One client library's way to send. */
  interface Exchange<R> {
    R send(Map<String, String> headers) throws IOException;
  }

  /** One client library's way to read the status. */
  interface Status<R> {
    int of(R response) throws IOException;
  }

  public Outgoing(Supplier<Entente> client) {
    this.client = client;
  }

  <R> R send(String method, String url, Exchange<R> exchange, Status<R> status) throws IOException {
    Transaction tx = client.get().currentTransaction().orElse(null);
    if (tx == null) {
      return exchange.send(Map.of());
    }
    Map<String, String> headers =
        Map.of(Headers.XID, tx.xid(), Headers.REQUEST, tx.nextName("http"));
    if (Headers.onlyReads(method)) {
      return exchange.send(headers);
    }
    try {
      R response = exchange.send(headers);
      int code = status.of(response);
      if (code >= 400) {
        tx.setRollbackOnly(
            new IOException(method + " " + withoutSecrets(url) + " answered " + code));
      }
      return response;
    } catch (IOException | RuntimeException e) {
      tx.setRollbackOnly(e);
      throw e;
    }
  }

  /** The reason goes into the coordinator's log. */
  private static String withoutSecrets(String url) {
    return url.replaceFirst("//[^/]*@", "//").replaceFirst("\\?.*", "");
  }
}
