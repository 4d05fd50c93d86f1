package io.entente.storetest;

import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.plan.Phase;
import io.entente.sdk.Barrier;
import io.entente.sdk.idempotence.IdempotenceStore;
import io.entente.sdk.internal.barrier.BarrierStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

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

  public static Invocation invocation(long began, String xid, Phase phase) {
    return new Invocation(
        xid, began, "b", "stock", phase, false, Json.NULL, null, Map.of(), Map.of(), null);
  }

  /** Runs jobs at the same moment, each on its own thread. */
  public static <T> List<T> together(int count, IntFunction<Callable<T>> jobs) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(count);
    try {
      CyclicBarrier start = new CyclicBarrier(count);
      List<Future<T>> running =
          IntStream.range(0, count)
              .mapToObj(
                  i ->
                      threads.submit(
                          () -> {
                            start.await();
                            return jobs.apply(i).call();
                          }))
              .toList();
      List<T> results = new ArrayList<>();
      for (Future<T> each : running) {
        results.add(each.get());
      }
      return results;
    } finally {
      threads.shutdown();
    }
  }

  /** Whether a handler shares a local transaction with the store. A Lua script does not. */
  public boolean hasTransactions() {
    return true;
  }
}
