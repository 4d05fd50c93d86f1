package io.entente.protocol;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import io.entente.protocol.internal.Durations;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * When to try again, and when to give up. It is immutable, and serves the coordinator's calls and
 * users' own alike. A policy that makes no sense is refused with {@link IllegalArgumentException}.
 * Waits are whole milliseconds.
 */
public final class RetryPolicy {
  private static final long LONGEST_MS = Duration.ofDays(365).toMillis();

  private enum Growth {
    @JsonProperty("fixed")
    FIXED,
    @JsonProperty("linear")
    LINEAR,
    @JsonProperty("exponential")
    EXPONENTIAL
  }

  /** Component names are the stored format. A limit of 0 is none. */
  private record Terms(
      Growth kind,
      long initialMs,
      double multiplier,
      long maxMs,
      double jitter,
      int maxAttempts,
      long maxElapsedMs) {}

  @JsonValue private final Terms terms;

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  private RetryPolicy(Terms terms) {
    require(
        terms.initialMs >= 1 && terms.maxMs <= LONGEST_MS, "waits must be between 1ms and 365d");
    require(terms.maxMs >= terms.initialMs, "the longest wait is below the first wait");
    require(
        terms.multiplier >= 1 && terms.multiplier <= 100,
        "the multiplier must be between 1 and 100");
    require(terms.jitter >= 0 && terms.jitter <= 1, "jitter must be between 0 and 1");
    require(
        terms.maxAttempts >= 0 && terms.maxElapsedMs >= 0 && terms.maxElapsedMs <= LONGEST_MS,
        "the limit on attempts or on time is out of range");
    this.terms = terms;
  }

  /** One attempt, and no more. */
  public static RetryPolicy never() {
    return fixed(Duration.ofMillis(1)).maxAttempts(1);
  }

  /** The same wait each time. For a fixed count, add {@link #maxAttempts}. */
  public static RetryPolicy fixed(Duration wait) {
    return growing(Growth.FIXED, wait, 1, wait);
  }

  /** Waits of one, two, three times {@code initial}, and so on up to {@code max}. */
  public static RetryPolicy linear(Duration initial, Duration max) {
    return growing(Growth.LINEAR, initial, 1, max);
  }

  /** Waits that start at {@code initial} and grow by {@code multiplier} up to {@code max}. */
  public static RetryPolicy exponential(Duration initial, double multiplier, Duration max) {
    return growing(Growth.EXPONENTIAL, initial, multiplier, max);
  }

  /** The coordinator's default: 100 ms, doubling up to 10 s, with 20% jitter and no limit. */
  public static RetryPolicy standard() {
    return exponential(Duration.ofMillis(100), 2, Duration.ofSeconds(10)).jitter(0.2);
  }

  /** Gives up after this many attempts, the first one included. */
  public RetryPolicy maxAttempts(int attempts) {
    require(attempts >= 1, "maxAttempts must be at least 1");
    return with(terms.jitter, attempts, terms.maxElapsedMs);
  }

  /** Starts no attempt later than this after the first was due. */
  public RetryPolicy maxElapsed(Duration elapsed) {
    return with(terms.jitter, terms.maxAttempts, millis("maxElapsed", elapsed));
  }

  /**
   * Lets chance take up to this share off each wait: 0 is off, which is how a policy starts, 0.2 is
   * proportional, and 1 is full jitter. It only shortens, so the cap holds.
   */
  public RetryPolicy jitter(double share) {
    return with(share, terms.maxAttempts, terms.maxElapsedMs);
  }

  /** The limit that {@link #maxAttempts} has set, if any. */
  public OptionalInt attemptLimit() {
    return terms.maxAttempts == 0 ? OptionalInt.empty() : OptionalInt.of(terms.maxAttempts);
  }

  /** The limit that {@link #maxElapsed} has set, if any. */
  public Optional<Duration> timeLimit() {
    return terms.maxElapsedMs == 0
        ? Optional.empty()
        : Optional.of(Duration.ofMillis(terms.maxElapsedMs));
  }

  /**
   * The wait before the next attempt, or empty if the policy is exhausted.
   *
   * @param failures how many attempts have failed, from 1
   * @param elapsed the time since the first was due
   * @param asked the wait that the other side asked for, which holds up to the cap; or zero
   */
  public Optional<Duration> next(
      int failures, Duration elapsed, Duration asked, RandomGenerator random) {
    require(failures >= 1, "failures are counted from 1");
    Duration cap = Duration.ofMillis(terms.maxMs);
    Duration wait;
    if (asked.compareTo(Duration.ZERO) > 0) {
      wait = asked.compareTo(cap) < 0 ? asked : cap;
    } else {
      double factor =
          terms.kind == Growth.LINEAR ? failures : Math.pow(terms.multiplier, failures - 1);
      double full = Math.min((double) terms.initialMs * factor, (double) terms.maxMs);
      wait =
          Duration.ofMillis(Math.max(1, (long) (full * (1 - terms.jitter * random.nextDouble()))));
    }
    boolean exhausted =
        (terms.maxAttempts != 0 && failures >= terms.maxAttempts)
            || timeLimit().filter(limit -> elapsed.compareTo(limit.minus(wait)) >= 0).isPresent();
    return exhausted ? Optional.empty() : Optional.of(wait);
  }

  private static RetryPolicy growing(
      Growth kind, Duration initial, double multiplier, Duration max) {
    return new RetryPolicy(
        new Terms(kind, millis("the wait", initial), multiplier, millis("the cap", max), 0, 0, 0));
  }

  private RetryPolicy with(double jitter, int maxAttempts, long maxElapsedMs) {
    return new RetryPolicy(
        new Terms(
            terms.kind,
            terms.initialMs,
            terms.multiplier,
            terms.maxMs,
            jitter,
            maxAttempts,
            maxElapsedMs));
  }

  private static long millis(String what, Duration duration) {
    require(
        duration.compareTo(Duration.ofMillis(1)) >= 0
            && duration.compareTo(Duration.ofMillis(LONGEST_MS)) <= 0,
        what + " must be between 1ms and 365d");
    return duration.toMillis();
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException("retry policy: " + otherwise);
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RetryPolicy policy && terms.equals(policy.terms);
  }

  @Override
  public int hashCode() {
    return terms.hashCode();
  }

  @Override
  public String toString() {
    if (terms.maxAttempts == 1) {
      return "never";
    }
    return terms.kind.name().toLowerCase(Locale.ROOT)
        + " "
        + Durations.format(terms.initialMs)
        + (terms.kind == Growth.EXPONENTIAL ? " times " + terms.multiplier : "")
        + (terms.kind == Growth.FIXED ? "" : " up to " + Durations.format(terms.maxMs))
        + (terms.jitter == 0 ? "" : ", jitter " + terms.jitter)
        + (terms.maxAttempts == 0 ? "" : ", " + terms.maxAttempts + " attempts")
        + (terms.maxElapsedMs == 0 ? "" : ", for " + Durations.format(terms.maxElapsedMs));
  }
}
