package io.entente.sdk.internal.client;

import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.Request;
import io.entente.sdk.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The code in this process that waits for one transaction's outcome. Each listener runs once. */
public final class OutcomeListeners {
  private static final Logger LOG = LoggerFactory.getLogger(OutcomeListeners.class);
  private static final long RETRY_SECONDS = 1;

  private final CoordinatorClient caller;
  private final String xid;
  private final List<Consumer<Outcome>> listeners = new ArrayList<>(0);

  public OutcomeListeners(CoordinatorClient caller, String xid) {
    this.caller = caller;
    this.xid = xid;
  }

  public synchronized void add(Consumer<Outcome> listener) {
    listeners.add(listener);
  }

  private synchronized List<Consumer<Outcome>> takeAll() {
    List<Consumer<Outcome>> all = List.copyOf(listeners);
    listeners.clear();
    return all;
  }

  /** Runs them in this thread, and in no transaction. */
  void tell(Outcome outcome) {
    tell(takeAll(), outcome);
  }

  private void tell(List<Consumer<Outcome>> waiting, Outcome outcome) {
    for (Consumer<Outcome> listener : waiting) {
      try (ThreadScopes.Attachment outside = caller.threads.enter(null)) {
        listener.accept(outcome);
      } catch (RuntimeException e) {
        LOG.error("a listener for the outcome of transaction {} has failed", Text.quote(xid), e);
      }
    }
  }

  /** Asks until the outcome is known, and then runs them. Closing the client waits for that. */
  public void tellLater(LongFunction<Request> question) {
    List<Consumer<Outcome>> waiting = takeAll();
    if (!waiting.isEmpty()) {
      caller.enterAdmitted();
      follow(waiting, question);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Every ending is handled.
  private void follow(List<Consumer<Outcome>> waiting, LongFunction<Request> question) {
    caller
        .handOver(caller.conclude(xid, question))
        .whenComplete(
            (outcome, error) -> {
              if (outcome instanceof Outcome.Pending && !caller.isClosed()) {
                CompletableFuture.delayedExecutor(RETRY_SECONDS, TimeUnit.SECONDS, Runnable::run)
                    .execute(() -> follow(waiting, question));
              } else {
                end(waiting, outcome, error);
              }
            });
  }

  private void end(
      List<Consumer<Outcome>> waiting, @Nullable Outcome outcome, @Nullable Throwable error) {
    try {
      if (outcome == null || outcome instanceof Outcome.Pending) {
        LOG.error(
            "{} listeners will never hear the outcome of transaction {}: {}",
            waiting.size(),
            Text.quote(xid),
            Text.printable(error == null ? "the client is closed" : Text.cause(error)));
      } else {
        tell(waiting, outcome);
      }
    } finally {
      caller.exit();
    }
  }
}
