package io.entente.coordinator.internal.dispatch;

import io.entente.coordinator.internal.transaction.engine.Timers;
import io.entente.protocol.internal.message.Answer;

/**
 * An attempt that has no answer yet. It keeps its place in the window after it times out, since the
 * handler may still be running and more calls would only pile up behind it.
 */
public abstract class InFlightAttempt {
  final Subscription subscription;

  /** What it is sent under. */
  public final long id;

  private final Subscription.Window share;
  private final Timers timers;
  private final ResourceBreakers breakers;
  private final boolean judged;
  private final long leftAt;
  private final long patienceMs;
  private Timers.Timer silence;
  private boolean overdue;

  /**
   * Takes a place in the subscription's window for calls after the decision, or for those before
   * it.
   */
  public InFlightAttempt(
      Subscription subscription,
      boolean decided,
      boolean firstAttempt,
      long patienceMs,
      Timers timers,
      ResourceBreakers breakers,
      long now) {
    this.subscription = subscription;
    this.timers = timers;
    this.breakers = breakers;
    this.patienceMs = patienceMs;
    judged = firstAttempt && !decided;
    leftAt = now;
    share = subscription.share(decided);
    share.inFlight++;
    id = subscription.instance.add(this);
    silence = timers.at(now + patienceMs, this::timeOut);
  }

  /** Hears that it has been silent for too long. It keeps its place until it completes. */
  void timedOut(long now) {}

  /** Hears of its answer, once its place is free. */
  public abstract void completed(Answer answer, boolean heard, long now);

  final boolean isOverdue() {
    return overdue;
  }

  /** Counts its silence from now. */
  final void resetTimeout(long now) {
    silence.cancel();
    silence = timers.at(now + patienceMs, this::timeOut);
  }

  private void timeOut(long now) {
    overdue = true;
    share.overdue++;
    breakers.record(subscription, Answer.Verdict.FAILED, judged, leftAt, now);
    timedOut(now);
  }

  /** Takes its answer, or with {@code heard} false the failure that stands for a lost one. */
  final void complete(Answer answer, boolean heard, long now) {
    share.inFlight--;
    if (overdue) {
      share.overdue--;
    } else {
      silence.cancel();
      breakers.record(subscription, answer.verdict(), judged, leftAt, now);
    }
    completed(answer, heard, now);
  }
}
