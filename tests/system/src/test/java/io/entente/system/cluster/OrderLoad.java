package io.entente.system.cluster;

import static io.entente.system.cluster.NetworkHosts.soon;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.entente.rigs.StockResource;
import io.entente.sdk.Entente;
import io.entente.sdk.Outcome;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;

/** A steady load of orders, which remembers what each caller was told. */
final class OrderLoad {
  private static final int COUNT = 3;
  private static final int PAUSE_MS = 400;

  /** Whether each order has committed, by xid. */
  private final Map<String, Boolean> told = new ConcurrentHashMap<>();

  /** Each time that a caller got an error, or no outcome. */
  final Queue<String> failures = new ConcurrentLinkedQueue<>();

  private final ScheduledExecutorService threads = Executors.newScheduledThreadPool(COUNT);
  private final Semaphore turns = new Semaphore(COUNT, true);
  private final AtomicInteger started = new AtomicInteger();
  private final AtomicInteger committed = new AtomicInteger();
  private final Entente caller;

  @SuppressWarnings("FutureReturnValueIgnored") // They run until the process ends.
  OrderLoad(Entente caller) {
    this.caller = caller;
    for (int i = 0; i < COUNT; i++) {
      threads.scheduleWithFixedDelay(this::order, 0, PAUSE_MS, MILLISECONDS);
    }
  }

  private void order() {
    turns.acquireUninterruptibly();
    int number = started.incrementAndGet();
    String xid = "order-" + number;
    try {
      Outcome outcome;
      while ((outcome =
              caller
                  .tcc(xid)
                  .branch(
                      "a",
                      StockResource.RESERVE,
                      number % 8 == 0 ? StockResource.TOO_MANY : StockResource.BOOK)
                  .run())
          instanceof Outcome.Pending) {
        failures.add(outcome.toString());
      }
      told.put(xid, outcome instanceof Outcome.Committed);
      committed.addAndGet(told.get(xid) ? 1 : 0);
    } catch (RuntimeException e) {
      failures.add(xid + ": " + e);
    } finally {
      turns.release();
    }
  }

  /** Waits until more orders have committed than can be under way now. */
  void awaitProgress() {
    int goal = committed.get() + 2 * COUNT;
    soon().pollInterval(Duration.ofMillis(20)).until(() -> committed.get() >= goal);
  }

  /** Returns once every order that has begun has its outcome. */
  void pause() throws InterruptedException {
    assertThat(turns.tryAcquire(COUNT, 90, SECONDS)).as("the orders under way end").isTrue();
  }

  void resume() {
    turns.release(COUNT);
  }

  /** Each order has had exactly the effects of the outcome that its caller heard. */
  void auditEffects(StockResource stock) {
    assertThat(told).as(failures.toString()).hasSize(started.get());
    Map<String, List<String>> effects =
        stock.effects().stream()
            .collect(
                Collectors.groupingBy(
                    effect -> effect.split("/a ")[0],
                    Collectors.mapping(effect -> effect.split("/a ")[1], Collectors.toList())));
    told.forEach(
        (xid, hasCommitted) ->
            assertThat(String.join(" ", effects.getOrDefault(xid, List.of())))
                .as(xid)
                .matches(hasCommitted ? "try confirm" : "(try cancel)?"));
  }

  /** The status that each order must have in a log, once it has finished. */
  Map<String, String> statuses() {
    return told.entrySet().stream()
        .collect(
            Collectors.toMap(
                Map.Entry::getKey, each -> each.getValue() ? "COMMITTED" : "ROLLED_BACK"));
  }
}
