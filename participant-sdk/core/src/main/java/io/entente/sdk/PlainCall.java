package io.entente.sdk;

import static java.util.Objects.requireNonNull;

import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Response;
import io.entente.sdk.internal.client.BlockingWaits;
import io.entente.sdk.internal.client.CoordinatorClient;
import io.entente.sdk.internal.client.PlanOptions;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A call to a {@link CallHandler}, with its terms. It is in no transaction, even within a body, and
 * the client sends it at most once.
 *
 * @param <R> the result
 */
public final class PlainCall<R extends @Nullable Object> {
  private final CoordinatorClient caller;
  private final Resource<?, R> resource;
  private final Json input;
  private final Map<String, String> labels = new LinkedHashMap<>();
  private long timeoutMs;

  PlainCall(CoordinatorClient caller, Resource<?, R> resource, @Nullable Object input) {
    if (resource.types.urls() != null) {
      throw new EntenteException(
          ErrorCode.INVALID, "a resource with URLs takes no plain calls", null);
    }
    this.caller = caller;
    this.resource = resource;
    this.input = caller.payloads.input(resource, input);
  }

  /** Adds a label, which limits and canaries may go by. */
  public PlainCall<R> label(String name, String value) {
    labels.put(requireNonNull(name, "name"), Text.wellFormed(requireNonNull(value, "value")));
    return this;
  }

  /** Sets the time for all its attempts, up to 5 minutes, in place of the one in the rules. */
  public PlainCall<R> timeout(Duration timeout) {
    timeoutMs = PlanOptions.positive("timeout", timeout).toMillis();
    return this;
  }

  /** Makes the call as {@link Entente#call} does. */
  public R run() {
    return result(
        BlockingWaits.orElse(
            send(),
            why -> {
              throw new EntenteException(ErrorCode.CALL_FAILED, why, null);
            }));
  }

  /** Like {@link #run}, without waiting. The future's callbacks may block. */
  public CompletableFuture<R> runAsync() {
    return caller.handOver(send()).thenApply(this::result);
  }

  private CompletableFuture<Response> send() {
    Message.PlainCall call =
        new Message.PlainCall(
            resource.name(),
            input,
            new LinkedHashMap<>(labels),
            timeoutMs,
            caller.observers.trace());
    return caller.send(() -> caller.link.call(call));
  }

  private R result(Response response) {
    Response.Called called = (Response.Called) response;
    if (called.rejection() != null) {
      throw new Rejected(called.rejection());
    }
    try {
      return caller.payloads.read(
          called.fallback() ? "fallback" : "result", called.result(), resource.types.result());
    } catch (EntenteException e) {
      throw new EntenteException(ErrorCode.CALL_FAILED, Text.cause(e), e); // It has run.
    }
  }
}
