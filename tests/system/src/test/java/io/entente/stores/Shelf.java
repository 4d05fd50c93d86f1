package io.entente.stores;

import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.sdk.Barrier;
import io.entente.sdk.idempotence.IdempotenceStore;
import io.entente.sdk.internal.barrier.BarrierStore;
import java.io.IOException;
import java.util.List;

/** A store with a list of effects, which a handler adds to inside the store's own atomic step. */
abstract class Shelf implements AutoCloseable {
  /** What a handler does once it has written. */
  enum Then {
    SUCCEED,
    REJECT,
    FAIL
  }

  static final String NO = "no \"funds\" \u20ac";

  /** Another instance's view of the same store. */
  abstract Barrier barrier();

  abstract IdempotenceStore records();

  abstract void write(Object local, String note) throws Exception;

  abstract List<String> effects() throws Exception;

  /** Runs a command as an operator would type it into the store's shell. */
  abstract void administer(String command) throws Exception;

  /** Makes the store unreachable. */
  abstract void disconnect();

  BarrierStore open() throws Exception {
    BarrierStore store = (BarrierStore) barrier();
    store.open();
    return store;
  }

  /** A handler that notes its xid, its phase and the result that it was given. */
  Answer call(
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
