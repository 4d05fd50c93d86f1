package io.entente.coordinator.internal.transaction.engine;

import io.entente.protocol.internal.Url;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.plan.BranchPlan;
import io.entente.protocol.internal.plan.ForeignProtocol;
import io.entente.protocol.internal.plan.Phase;
import io.entente.protocol.internal.plan.Plan;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One phase of one branch, as it stood when the engine asked for an attempt. Two are equal if they
 * are of the same call, whatever has happened between them.
 *
 * @param id unique in its engine
 * @param mark the {@code began} that its participant is told
 * @param decided whether it carries out the decision, and so cannot be refused
 * @param longRunning whether it may keep a handler busy for long
 * @param counted whether its retry policy limits its attempts
 * @param attempts those so far
 * @param lastInstance the instance that had the latest attempt
 * @param triedOn for a later phase, the version that ran the forward call: "" for none, and null if
 *     that is not known
 * @param finishedSteps for a durable body, the steps whose results are durable when this leaves
 * @param payloadBytes the size of the inputs and results that an attempt carries
 * @param transactionBytes an estimate of its whole transaction's memory, which this value keeps in
 *     part
 */
public record Call(
    long id,
    Plan plan,
    long began,
    long mark,
    BranchPlan branch,
    Phase phase,
    Destination destination,
    boolean decided,
    boolean longRunning,
    boolean counted,
    int attempts,
    @Nullable String lastInstance,
    @Nullable String triedOn,
    long payloadBytes,
    long transactionBytes,
    List<String> finishedSteps,
    Handle handle) {
  /**
   * Leads the engine back to its own state of a call, with no search. To all others it is opaque.
   */
  public static final class Handle {
    /** Null once no answer can matter, so that a handler that hangs keeps no transaction alive. */
    @Nullable PendingCall call;

    Handle() {}
  }

  /** The name of its destination. */
  public String target() {
    return destination.name();
  }

  public boolean isHttp() {
    return destination.isHttp();
  }

  /** Null unless it goes over HTTP, and its phase has something to do. */
  public @Nullable Url url() {
    return branch.urls() == null ? null : branch.urls().of(phase);
  }

  /** The time that one attempt may take, or 0 for the default. */
  public long timeoutMs() {
    ForeignProtocol protocol = plan.foreign();
    return branch.callTimeoutMs() == 0 && protocol != null
        ? protocol.callTimeoutMs()
        : branch.callTimeoutMs();
  }

  public boolean isSubjectOf(Message.Progress news) {
    return news.began() == mark && news.phase() == phase && news.branch().equals(branch.name());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Call call && id == call.id;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(id);
  }

  /**
   * An attempt that the engine has let leave, with the call as that has left it, and what to send.
   */
  public record Departure(Call call, Invocation invocation) {}

  /**
   * An attempt that is under way.
   *
   * @param progress the share of its work that its handler has said is done
   */
  public record Activity(String instance, double progress) {}
}
