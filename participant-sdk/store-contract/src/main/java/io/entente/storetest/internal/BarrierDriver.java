package io.entente.storetest.internal;

import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.plan.Phase;
import io.entente.sdk.Barrier;
import io.entente.sdk.internal.barrier.BarrierStore;
import io.entente.storetest.StoreUnderTest;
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

/** Makes the calls that a coordinator would make to a store under test. */
public abstract class BarrierDriver implements StoreUnderTest {
  /** What a handler does once it has written. */
  public enum Then {
    SUCCEED,
    REJECT,
    FAIL
  }

  public static final String NO = "no \"funds\" \u20ac";

  /** Drives a store whose handlers are Java code. A driver is its own. */
  public static BarrierDriver of(StoreUnderTest store) {
    if (store instanceof BarrierDriver driver) {
      return driver;
    }
    return new BarrierDriver() {
      @Override
      public Barrier barrier() {
        return store.barrier();
      }

      @Override
      public void write(Object local, String note) throws Exception {
        store.write(local, note);
      }

      @Override
      public List<String> effects() throws Exception {
        return store.effects();
      }

      @Override
      public void administer(String command) throws Exception {
        store.administer(command);
      }

      @Override
      public boolean isConflict(Exception failure) {
        return store.isConflict(failure);
      }

      @Override
      public void close() throws IOException {
        store.close();
      }
    };
  }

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
