package io.entente.examples.sharded.demo;

import io.entente.examples.sharded.PlainJdbc;
import io.entente.sdk.RolledBackException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Two buyers who never stop, and a reader who counts the customers across all shards. */
final class PurchaseTraffic {
  private static final long PAUSE_NANOS = Duration.ofMillis(10).toNanos();
  private static final int MAX_ROUNDS = 100_000;

  private final MirroredShop mirrored;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Future<?>> loops = new ArrayList<>();
  private final AtomicInteger commits = new AtomicInteger();
  private final AtomicInteger refusals = new AtomicInteger();
  private final AtomicInteger reads = new AtomicInteger();
  private final AtomicInteger failedReads = new AtomicInteger();
  private final AtomicInteger wrongReads = new AtomicInteger();
  private volatile boolean stopped;
  private long lastCommit = System.nanoTime();
  private long longestGap;

  private interface Round {
    void run(int number) throws SQLException;
  }

  PurchaseTraffic(MirroredShop mirrored, List<Long> customers) {
    this.mirrored = mirrored;
    for (List<Long> half : List.of(customers.subList(0, 6), customers.subList(6, 12))) {
      repeat(round -> buy(half.get(round % 6), half.get((round + 1) % 6), round % 10 == 9));
    }
    repeat(round -> count(customers.size()));
  }

  private void repeat(Round round) {
    loops.add(
        threads.submit(
            () -> {
              for (int number = 0; !stopped && number < MAX_ROUNDS; number++) {
                round.run(number);
                LockSupport.parkNanos(PAUSE_NANOS);
              }
              return round;
            }));
  }

  private void buy(long buyer, long seller, boolean unaffordable) throws SQLException {
    long id = mirrored.keys.next();
    try {
      mirrored.commit(shop -> shop.buy(id, buyer, seller, 99, unaffordable ? 999_999 : 1));
      committed();
    } catch (RolledBackException e) {
      refusals.addAndGet(unaffordable ? 0 : 1);
    }
  }

  private synchronized void committed() {
    long now = System.nanoTime();
    longestGap = Math.max(longestGap, now - lastCommit);
    lastCommit = now;
    commits.incrementAndGet();
  }

  private void count(int expected) {
    try {
      List<String> ids = PlainJdbc.query(mirrored.sharded.tables(), "SELECT id FROM customer");
      (ids.size() == expected && Set.copyOf(ids).size() == expected ? reads : wrongReads)
          .incrementAndGet();
    } catch (SQLException e) {
      failedReads.incrementAndGet();
    }
  }

  /** Waits for some more purchases. It gives up after a minute, and then returns false. */
  boolean awaitMorePurchases() {
    int goal = commits.get() + 10;
    long start = System.nanoTime();
    while (commits.get() < goal && System.nanoTime() - start < Duration.ofMinutes(1).toNanos()) {
      LockSupport.parkNanos(PAUSE_NANOS);
    }
    return commits.get() >= goal;
  }

  void stop() throws InterruptedException, ExecutionException {
    boolean alive = awaitMorePurchases();
    stopped = true;
    threads.shutdown();
    for (Future<?> loop : loops) {
      loop.get();
    }
    mirrored.check(
        alive,
        "%d purchases committed, and %d were refused in the pause; the longest gap was %d ms"
            .formatted(commits.get(), refusals.get(), longestGap / 1_000_000));
    mirrored.check(
        reads.get() > 0 && wrongReads.get() == 0,
        "%d reads across shards were right, %d failed at the switch, and %d lost or doubled a row"
            .formatted(reads.get(), failedReads.get(), wrongReads.get()));
  }
}
