package io.entente.sdk;

import io.entente.protocol.internal.message.Response;
import io.entente.sdk.internal.ids.FileLeaseSource;
import io.entente.sdk.internal.ids.LeaseSource;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Positive 64-bit ids that are made with no network call: 41 bits of milliseconds since 2025, 10 of
 * a worker number, and 12 of a count. Share one between threads. It reads the wall clock only when
 * it starts, so a step in that repeats no id. {@link Sequences#snowflake} leases its number.
 */
public final class Snowflake {
  private static final long EPOCH_MS = 1_735_689_600_000L;
  private static final int COUNT_BITS = 12;
  private static final int WORKER_BITS = 10;
  private static final long MAX_MS = (1L << 41) - 1;

  private final LeaseSource leases;
  private final LongSupplier nanos;

  /** Held while a lease is asked for, so that ids do not wait for a renewal. */
  private final Object renewal = new Object();

  private Response.Lease lease;
  private long anchorMs;
  private long anchorNanos;
  private long lastMs;
  private int count;

  Snowflake(LeaseSource leases, LongSupplier nanos) {
    this.leases = leases;
    this.nanos = nanos;
    lease = leases.extend(null);
    anchorMs = lease.from();
    anchorNanos = nanos.getAsLong();
  }

  /**
   * Ids for a worker number that no other running generator has, from 0 to 511. The file keeps how
   * far it has got, so that a restart on a clock that was set back is safe.
   *
   * @throws java.io.UncheckedIOException if the file cannot be used, here or when an id needs more
   *     of it
   */
  public static Snowflake ofWorker(int worker, Path stateFile) {
    return new Snowflake(
        new FileLeaseSource(checked(worker), stateFile, InstantSource.system()), System::nanoTime);
  }

  /**
   * Like {@link #ofWorker(int, Path)}, for a machine with no disk. It remembers nothing, so at its
   * start the clock must be later than in every earlier run with this number.
   */
  public static Snowflake ofWorker(int worker) {
    Response.Lease forEver =
        new Response.Lease(checked(worker), System.currentTimeMillis(), Long.MAX_VALUE);
    return new Snowflake(current -> forEver, System::nanoTime);
  }

  private static int checked(int worker) {
    if (worker < 0 || worker >= 1 << (WORKER_BITS - 1)) {
      throw new IllegalArgumentException(
          "a worker number is from 0 to 511, since the rest are leased, and not " + worker);
    }
    return worker;
  }

  /** About when an id was made. */
  public static Instant timeOf(long id) {
    return Instant.ofEpochMilli(EPOCH_MS + (id >> (WORKER_BITS + COUNT_BITS)));
  }

  /**
   * A new id. Past 4,096 in a millisecond, it waits for the next.
   *
   * @throws EntenteException if its lease has lapsed and no other can be had
   */
  public long next() {
    long id = mint();
    while (id < 0) {
      renewIfDue();
      id = mint();
    }
    return id;
  }

  /** Returns -1 if the lease has run out. */
  private synchronized long mint() {
    long now = nowMs();
    while (now <= lastMs && count == 1 << COUNT_BITS) {
      Thread.onSpinWait();
      now = nowMs();
    }
    if (now > lastMs) {
      if (now >= lease.until()) {
        return -1;
      }
      lastMs = now;
      count = 0;
    }
    long elapsed = lastMs - EPOCH_MS;
    if (elapsed < 0 || elapsed > MAX_MS) {
      throw new IllegalStateException(
          "the clock reads "
              + Instant.ofEpochMilli(lastMs)
              + ", outside a Snowflake's years 2025 to 2094");
    }
    return (elapsed << (WORKER_BITS + COUNT_BITS))
        | ((long) lease.worker() << COUNT_BITS)
        | count++;
  }

  private synchronized long nowMs() {
    return anchorMs + (nanos.getAsLong() - anchorNanos) / 1_000_000;
  }

  /** Asks for more once less than half a lease is left. */
  void renewIfDue() {
    synchronized (renewal) {
      Response.Lease current = dueLease();
      if (current != null) {
        adopt(leases.extend(current));
      }
    }
  }

  private synchronized Response.@Nullable Lease dueLease() {
    return lease.until() - nowMs() <= (lease.until() - lease.from()) / 2 ? lease : null;
  }

  /**
   * Its clock goes on where the new range joins the old, and otherwise moves to the range's start.
   */
  private synchronized void adopt(Response.Lease next) {
    boolean joins = next.worker() == lease.worker() && next.from() == lease.until();
    if (!joins || nowMs() >= next.until()) {
      anchorMs = next.from();
      anchorNanos = nanos.getAsLong();
      lastMs = 0;
    }
    lease = next;
  }
}
