package io.entente.sdk;

import io.entente.protocol.internal.UserKeys;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import io.entente.sdk.internal.client.BlockingWaits;
import io.entente.sdk.internal.client.Checks;
import io.entente.sdk.internal.client.CoordinatorClient;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A named sequence of the coordinator's. A number is durable before it is returned, so none repeats
 * or goes back, whatever crashes. Each method throws {@link EntenteException} if the sequence is
 * unknown, or with {@code UNAVAILABLE} if the coordinator could not be heard.
 */
public final class Sequence {
  private final CoordinatorClient caller;
  private final String name;

  Sequence(CoordinatorClient caller, String name) {
    this.caller = caller;
    this.name = name;
  }

  /** Its name, for {@link PlanBuilder#number}. */
  public String name() {
    return name;
  }

  /** A number above every one that was returned before this call. Not for a gapless sequence. */
  public long next() {
    return nextRange(1);
  }

  /** Like {@link #next()}, without waiting. */
  public CompletableFuture<Long> nextAsync() {
    return caller.handOver(draw(null, 1));
  }

  /** Takes up to a million numbers in a row, and returns the first. Not for a gapless sequence. */
  public long nextRange(int count) {
    return BlockingWaits.orFail(draw(null, count));
  }

  /** The key's number: the next one at first, and the same one for ever after. */
  public long next(String key) {
    Checks.checked(() -> UserKeys.check("the key", key, UserKeys.MAX_BYTES));
    return BlockingWaits.orFail(draw(key, 1));
  }

  private CompletableFuture<Long> draw(@Nullable String key, int count) {
    return caller
        .ask(new Request.Draw(name, key, count))
        .thenApply(drawn -> ((Response.Drawn) drawn).first());
  }
}
