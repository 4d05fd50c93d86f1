package io.entente.storetest;

import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.sdk.Barrier;
import io.entente.sdk.idempotence.IdempotenceStore;
import io.entente.sdk.internal.barrier.BarrierStore;
import java.io.IOException;
import java.util.List;

/** A store with a list of effects, which a handler adds to inside the store's own atomic step. */
public abstract class StoreFixture implements AutoCloseable {
  /** What a handler does once it has written. */
  public enum Then {
    SUCCEED,
    REJECT,
    FAIL
  }

  public static final String NO = "no \"funds\" \u20ac";

  /** Another instance's view of the same store. */
  public abstract Barrier barrier();

  public abstract IdempotenceStore records();

  public abstract void write(Object local, String note) throws Exception;

  public abstract List<String> effects() throws Exception;

  /** Runs a command as an operator would type it into the store's shell. */
  public abstract void administer(String command) throws Exception;

  /** Makes the store unreachable. */
  public abstract void disconnect();

  public BarrierStore open() throws Exception {
    BarrierStore store = (BarrierStore) barrier();
    store.open();
    return store;
  }

  /** A handler that notes its xid, its phase and the result that it was given. */
  public Answer call(
      BarrierStore instance, Invocation call, boolean outsideEffects, Then then, String result)
      throws Exception {
    try {
      return instance.run(
          call,
          outsideEffects,
          (local, stored) -> {
            write(
                local,
                call.xid()
                    + " "
                    + call.phase()
                    + (stored == null ? "" : " of " + stored.toString().replace("\"", "")));
            return switch (then) {
              case SUCCEED ->
                  Answer.done(call.phase().isForward() ? Json.of('"' + result + '"') : null);
              case REJECT -> Answer.rejected(NO);
              case FAIL -> throw new IOException("boom");
            };
          });
    } catch (IOException e) {
      return Answer.failed(e.getMessage());
    }
  }
}
