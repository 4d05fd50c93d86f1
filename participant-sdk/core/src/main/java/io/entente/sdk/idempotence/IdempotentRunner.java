package io.entente.sdk.idempotence;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.entente.protocol.internal.Text;
import io.entente.sdk.internal.idempotence.IdempotenceRecords;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a key's work once: claims the key, holds it, and stores the result or frees the key. */
final class IdempotentRunner {
  private static final Logger LOG = LoggerFactory.getLogger(IdempotentRunner.class);
  private static final long MAX_POLL_MS = 200;
  private static final int FINISH_ATTEMPTS = 4;

  private final IdempotenceRecords records;
  private final ResultCodec results;
  private final Fingerprints fingerprints;
  private final ScheduledExecutorService renewals;
  private final Times times;

  record Times(long keepMs, long leaseMs, long waitMs) {}

  /** Whether work may run again after a run that never ended, and why. */
  enum Safety {
    AT_MOST_ONCE,
    /** The user has said that a second run does no harm. */
    REPEATABLE,
    /** Its writes commit with the key, so a run that never ended has left none. */
    SHARED_TRANSACTION
  }

  /** How a claim ended: with the key, or with the result of whoever had it. */
  private record Turn(IdempotenceRecords.Claim claim, boolean takeover, @Nullable String result) {}

  IdempotentRunner(
      IdempotenceRecords records,
      ResultCodec results,
      Fingerprints fingerprints,
      ScheduledExecutorService renewals,
      Times times) {
    this.records = records;
    this.results = results;
    this.fingerprints = fingerprints;
    this.renewals = renewals;
    this.times = times;
  }

  <R extends @Nullable Object, X extends Exception> R run(
      String key, @Nullable Object request, Type type, Safety safety, Idempotence.Work<R, X> work)
      throws X {
    boolean shared = safety == Safety.SHARED_TRANSACTION;
    StoreErrors.checkKey(key);
    if (shared && !records.hasTransactions()) {
      throw StoreErrors.invalid("this store has no transactions to share; use run");
    } else if (renewals.isShutdown()) {
      throw new IllegalStateException("this Idempotence is closed");
    }
    results.check(type);
    IdempotenceRecords.Claim claim =
        new IdempotenceRecords.Claim(
            key,
            fingerprints.of(request),
            UUID.randomUUID().toString(),
            times.leaseMs,
            times.keepMs + times.leaseMs);
    Turn turn = awaitTurn(claim, request, safety);
    if (turn.result == null) {
      return shared ? runShared(turn, type, work) : runLeased(turn, safety, type, work);
    }
    UncertainOutcome uncertain = UncertainOutcome.ofResult(turn.result);
    if (uncertain != null) {
      throw uncertain.refusal(key);
    }
    return results.read(key, turn.result, type);
  }

  private Turn awaitTurn(IdempotenceRecords.Claim claim, @Nullable Object request, Safety safety) {
    long deadline = System.nanoTime() + MILLISECONDS.toNanos(times.waitMs);
    IdempotenceRecords.Entry entry = null;
    for (long pauseMs = 2; ; pauseMs = Math.min(MAX_POLL_MS, 2 * pauseMs)) {
      if (entry == null && StoreErrors.ask(() -> records.claim(claim))) {
        return new Turn(claim, false, null);
      }
      entry = StoreErrors.ask(() -> records.read(claim.key()));
      Turn turn = entry == null ? null : judge(matching(claim, request, entry), entry, safety);
      if (turn != null) {
        return turn;
      }
      long leftMs = NANOSECONDS.toMillis(deadline - System.nanoTime());
      if (leftMs <= 0 || !pause(Math.min(pauseMs, leftMs))) {
        throw IdempotenceException.about(
            claim.key(), IdempotenceException.Code.IN_PROGRESS, "is in progress");
      }
    }
  }

  /** The claim with the record's own fingerprint, if that is one of this request. */
  private IdempotenceRecords.Claim matching(
      IdempotenceRecords.Claim claim, @Nullable Object request, IdempotenceRecords.Entry entry) {
    if (entry.request().equals(claim.request())) {
      return claim;
    } else if (fingerprints.isFirstFormOf(request, entry.request())) {
      return new IdempotenceRecords.Claim(
          claim.key(), entry.request(), claim.holder(), claim.leaseMs(), claim.keepMs());
    }
    throw IdempotenceException.about(
        claim.key(),
        IdempotenceException.Code.MISMATCH,
        entry.request().isEmpty()
            ? "holds a status, and cannot be run"
            : "is in use for another request");
  }

  /** Returns null while another holder is at work. */
  private @Nullable Turn judge(
      IdempotenceRecords.Claim claim, IdempotenceRecords.Entry entry, Safety safety) {
    if (entry.status().equals(IdempotenceRecords.DONE)) {
      return new Turn(claim, false, entry.result());
    } else if (entry.holder().equals(claim.holder())) {
      return new Turn(claim, false, null); // A driver has sent the claim twice.
    } else if (!entry.lapsed()) {
      return null;
    } else if (safety == Safety.AT_MOST_ONCE) {
      throw IdempotenceException.about(
          claim.key(),
          IdempotenceException.Code.ABANDONED,
          "was left by a run that never finished, so its work may have taken effect; find out, and"
              + " if it has not, free the key with Idempotence.delete; or, if a second run does no"
              + " harm, use runRepeatable or @Idempotent(repeatable = true)");
    }
    return StoreErrors.ask(() -> records.takeOver(claim, entry.holder()))
        ? new Turn(claim, true, null)
        : null;
  }

  private <R extends @Nullable Object, X extends Exception> R runLeased(
      Turn turn, Safety safety, Type type, Idempotence.Work<R, X> work) throws X {
    IdempotenceRecords.Claim claim = turn.claim;
    long period = Math.max(1, claim.leaseMs() / 3);
    Future<?> renewing =
        renewals.scheduleWithFixedDelay(() -> renew(claim), period, period, MILLISECONDS);
    try {
      R value;
      try {
        value = work.run(new Attempt(claim.key(), turn.takeover, null, () -> {}));
      } catch (Exception | Error e) {
        renewing.cancel(false);
        release(turn, safety, e);
        throw e;
      }
      String json;
      try {
        json = results.write(claim.key(), value, type);
      } catch (IdempotenceException e) {
        finish(claim, ""); // The work has run, so the key must not become free.
        throw new IdempotenceException(IdempotenceException.Code.NO_RESULT, Text.cause(e), null);
      }
      finish(claim, json);
      return value;
    } finally {
      renewing.cancel(false);
    }
  }

  /**
   * Its lease is not renewed: under snapshot isolation, that would conflict with its own commit.
   */
  @SuppressWarnings({"unchecked", "ReferenceEquality"}) // The work's only checked exception is X.
  private <R extends @Nullable Object, X extends Exception> R runShared(
      Turn turn, Type type, Idempotence.Work<R, X> work) throws X {
    IdempotenceRecords.Claim claim = turn.claim;
    List<R> values = new ArrayList<>();
    List<Exception> thrown = new ArrayList<>();
    boolean committed;
    try {
      committed =
          records.transact(
              claim,
              local -> {
                try {
                  values.add(
                      0,
                      work.run(
                          new Attempt(
                              claim.key(), turn.takeover, local, () -> lock(claim, local))));
                  return results.write(claim.key(), values.get(0), type);
                } catch (Exception e) {
                  thrown.add(e);
                  throw e;
                }
              });
    } catch (Exception e) {
      // If the commit went through after all, the key is done and stays.
      release(turn, Safety.SHARED_TRANSACTION, e);
      if (thrown.contains(e)) {
        throw (X) e;
      }
      throw StoreErrors.unavailable(
          "key " + Text.quote(claim.key()) + " may or may not have committed; ", e);
    } catch (Error e) {
      release(turn, Safety.SHARED_TRANSACTION, e);
      throw e;
    }
    if (!committed) {
      throw fenced(claim);
    }
    return values.get(0);
  }

  private void lock(IdempotenceRecords.Claim claim, Object local) {
    if (!StoreErrors.ask(() -> records.lock(claim, local))) {
      throw fenced(claim);
    }
  }

  /** Tried a few times, since a result that is not stored leaves the key abandoned. */
  private void finish(IdempotenceRecords.Claim claim, String json) {
    boolean stored = false;
    for (int attempt = 1; ; attempt++) {
      try {
        stored = uninterrupted(() -> records.finish(claim, json));
        break;
      } catch (Exception e) {
        if (attempt == FINISH_ATTEMPTS || !pause(50L << attempt)) {
          throw StoreErrors.unavailable(
              "the work of key "
                  + Text.quote(claim.key())
                  + " has run, but its result is not stored; ",
              e);
        }
      }
    }
    if (!stored) {
      throw fenced(claim);
    }
  }

  private void renew(IdempotenceRecords.Claim claim) {
    try {
      records.renew(claim);
    } catch (Exception e) {
      LOG.warn(
          "cannot renew the lease of key {}: {}",
          Text.quote(claim.key()),
          Text.printable(e.toString()));
    }
  }

  /**
   * Frees the key of work that has thrown, unless it or an earlier run may have taken effect. Then
   * the key stays, lapsed, for repeatable work to take over. Other work in doubt is closed with its
   * xid, since a shared transaction takes over any lapsed key, and cannot undo a global one.
   */
  private void release(Turn turn, Safety safety, Throwable cause) {
    IdempotenceRecords.Claim claim = turn.claim;
    UncertainOutcome uncertain = UncertainOutcome.in(cause);
    try {
      uninterrupted(
          () -> {
            if (uncertain != null && safety != Safety.REPEATABLE) {
              records.finish(claim, uncertain.asResult());
            } else if (uncertain != null || turn.takeover) {
              records.renew(
                  new IdempotenceRecords.Claim(
                      claim.key(), claim.request(), claim.holder(), -1, claim.keepMs()));
            } else {
              records.release(claim);
            }
            return true;
          });
    } catch (Exception e) {
      cause.addSuppressed(
          StoreErrors.unavailable("the key could not be freed, and will count as abandoned; ", e));
    }
  }

  /** Pools refuse a thread that has been interrupted, and the work may have left it so. */
  private static boolean uninterrupted(Callable<Boolean> write) throws Exception {
    boolean interrupted = Thread.interrupted();
    try {
      return write.call();
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private static IdempotenceException fenced(IdempotenceRecords.Claim claim) {
    return IdempotenceException.about(
        claim.key(),
        IdempotenceException.Code.FENCED,
        "was taken over or deleted while its work ran");
  }

  /** Returns false, with the interrupt still set, if it is interrupted. */
  private static boolean pause(long millis) {
    try {
      Thread.sleep(millis);
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
