package io.entente.coordinator.internal.features.sequences;

import io.entente.coordinator.internal.transaction.engine.EngineOutput;
import io.entente.coordinator.internal.transaction.state.DurableState;
import io.entente.coordinator.internal.transaction.state.Fact;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * Leases of Snowflake worker numbers. A lease is a number with a range of timestamps, and no two
 * ranges of a number overlap. So no clock, pause or lapse can make two holders mint the same id.
 */
public final class WorkerLeases {
  /** The lower numbers are left for users to configure. */
  private static final int LOWEST = 512;

  private static final int HIGHEST = 1023;
  private static final long LEASE_MS = 600_000;

  /** No lease ends later than this from now, even after a restore, unless a clock was wrong. */
  private static final long FURTHEST_MS = 5 * LEASE_MS;

  /** Not a worker: its mark is the lowest timestamp that any lease may have. */
  private static final int FLOOR = -1;

  private final Map<Integer, Long> marks = new HashMap<>();
  private final EngineOutput output;
  private final RandomGenerator random;

  public WorkerLeases(DurableState durable, EngineOutput output, RandomGenerator random) {
    this.random = random;
    this.output = output;
    durable
        .facts(WorkerMark.PREFIX, WorkerMark.class)
        .forEach(each -> marks.put(each.number(), each.until()));
  }

  /** The fact that puts every new lease above those that a backup may have missed. */
  public static Fact afterRestore(DurableState durable, long now) {
    WorkerMark floor = durable.fact(new WorkerMark(FLOOR, 0).place(), WorkerMark.class);
    return new WorkerMark(FLOOR, Math.max(now, floor == null ? 0 : floor.until()) + 3 * LEASE_MS);
  }

  public Response lease(Request.LeaseWorker request, Principal who, long now) {
    who.require(Principal.Role.CALLER, Principal.Role.PARTICIPANT);
    long earliest = Math.max(now, mark(FLOOR));
    int held = request.worker();
    if (held >= LOWEST
        && held <= HIGHEST
        && mark(held) == request.until()
        && request.until() <= earliest + LEASE_MS) {
      return grant(held, Math.max(earliest, request.until()));
    }
    // By chance, so that two restores of one backup are unlikely to hand out the same number.
    int count = HIGHEST - LOWEST + 1;
    int first = random.nextInt(count);
    for (int i = 0; i < count; i++) {
      int number = LOWEST + (first + i) % count;
      if (mark(number) <= earliest) {
        return grant(number, earliest);
      }
    }
    // Marks that a clock left while it was ahead would take as long to lapse as it was wrong.
    Optional<Integer> ahead =
        IntStream.rangeClosed(LOWEST, HIGHEST)
            .boxed()
            .filter(number -> mark(number) > now + FURTHEST_MS)
            .min(Comparator.comparingLong(this::mark));
    if (ahead.isPresent()) {
      return grant(ahead.get(), mark(ahead.get()));
    }
    throw new RefusedException(
        ErrorCode.OVERLOADED,
        "all "
            + count
            + " Snowflake worker numbers are leased; each lease lasts for some minutes after"
            + " its client has stopped");
  }

  private long mark(int number) {
    return marks.getOrDefault(number, 0L);
  }

  private Response grant(int number, long from) {
    marks.put(number, from + LEASE_MS);
    output.record(new WorkerMark(number, from + LEASE_MS));
    return new Response.Lease(number, from, from + LEASE_MS);
  }
}
