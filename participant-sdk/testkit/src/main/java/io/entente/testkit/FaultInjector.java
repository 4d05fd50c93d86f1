package io.entente.testkit;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.sdk.Barrier;
import io.entente.sdk.internal.barrier.BarrierStore;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** What happens to the next calls on their way through a barrier. */
final class FaultInjector {
  private final AtomicBoolean crash = new AtomicBoolean();
  private volatile CountDownLatch meeting = new CountDownLatch(0);

  /** Whether the next handler's local transaction fails once the handler has returned. */
  void crash(boolean next) {
    crash.set(next);
  }

  /** Has so many calls wait for each other, so that they really overlap. */
  void race(int calls) {
    meeting = new CountDownLatch(calls);
  }

  Barrier around(Barrier barrier) {
    return barrier instanceof BarrierStore store ? new Faulty(store, this) : barrier;
  }

  private record Faulty(BarrierStore store, FaultInjector faults) implements Barrier, BarrierStore {
    @Override
    public String open() throws Exception {
      return store.open();
    }

    /** The checker's rows are its own, so it may use a store that any coordinator has. */
    @Override
    public @Nullable String bind(@Nullable String coordinator) {
      return null;
    }

    @Override
    public Answer run(Invocation call, boolean outsideEffects, Work work) throws Exception {
      faults.meeting.countDown();
      if (!faults.meeting.await(10, SECONDS)) {
        throw new TimeoutException("the other call of the race has not come");
      }
      return store.run(
          call,
          outsideEffects,
          (local, result) -> {
            Answer answer = work.run(local, result);
            return faults.crash.getAndSet(false) && answer.verdict() == Answer.Verdict.DONE
                ? Answer.failed("the checker's crash")
                : answer;
          });
    }

    @Override
    public void purge(long horizon) {
      // The rows may be another coordinator's.
    }
  }
}
