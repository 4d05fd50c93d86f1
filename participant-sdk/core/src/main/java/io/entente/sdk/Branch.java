package io.entente.sdk;

import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.Trace;
import io.entente.protocol.internal.message.Invocation;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The branch that a handler is working on. It is valid until the handler returns. */
public final class Branch {
  private final Invocation call;
  private final @Nullable Object local;
  private final Payloads payloads;

  Branch(Invocation call, @Nullable Object local, Payloads payloads) {
    this.call = call;
    this.local = local;
    this.payloads = payloads;
  }

  /** The transaction's xid. */
  public String xid() {
    return call.xid();
  }

  /** The branch's name within its transaction. */
  public String name() {
    return call.branch();
  }

  /**
   * An idempotency key for outside services: the same in every phase and attempt of this branch,
   * and different for every other, even if an xid is used again after history has expired it.
   */
  public String key() {
    return call.began() + "/" + call.xid() + "/" + call.branch();
  }

  /**
   * The W3C {@code traceparent} that this call came with, to pass on or to log where there is no
   * OpenTelemetry. It is empty if the transaction is part of no trace.
   */
  public Optional<String> traceparent() {
    return Optional.ofNullable(call.trace()).map(Trace::traceparent);
  }

  /**
   * The barrier's local transaction: with JDBC {@code local(Connection.class)}, and with MongoDB
   * {@code local(ClientSession.class)}. The barrier commits it together with its own row.
   */
  public <T> T local(Class<T> type) {
    if (!type.isInstance(local)) {
      throw new IllegalStateException(
          "the barrier of " + Text.quote(call.resource()) + " has no local " + type.getName());
    }
    return type.cast(local);
  }

  /** The result of a branch that this one was directly ordered after. */
  public <R extends @Nullable Object> R resultOf(String predecessor, Resource<?, R> resource) {
    return payloads.resultOf(call.results(), predecessor, resource);
  }

  /** The number that the commit has drawn from a sequence. Calls before the decision have none. */
  public long number(String sequence) {
    return Payloads.numberOf(call.numbers(), sequence);
  }
}
