package io.entente.coordinator.internal.engine;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.entente.protocol.internal.BranchPlan;
import io.entente.protocol.internal.Kind;
import io.entente.protocol.internal.Mode;
import org.jspecify.annotations.Nullable;

/** The part that a branch plays in its transaction, and so which calls it gets and when. */
public enum Part {
  @JsonProperty("tcc")
  TCC("a TCC branch"),
  /** A local transaction that has committed with its images. It gets the calls of a TCC branch. */
  @JsonProperty("undo")
  UNDO("a branch that its undo log restores"),
  /** A saga's step before the decision. A rollback compensates it. */
  @JsonProperty("step")
  STEP("a step that a rollback compensates"),
  @JsonProperty("pivot")
  PIVOT("a pivot"),
  /** A message's local transaction. Like a pivot's, its answer is the decision. */
  @JsonProperty("sender")
  SENDER("a message's sender"),
  /** A step after the pivot, or the delivery of a message. */
  @JsonProperty("onCommit")
  ON_COMMIT("a delivery or a step after the pivot"),
  @JsonProperty("afterCommit")
  AFTER_COMMIT("a callback"),
  @JsonProperty("afterRollback")
  AFTER_ROLLBACK("a callback");

  private final String title;

  Part(String title) {
    this.title = title;
  }

  /** The part of a branch that is not after a pivot. */
  static Part of(Mode mode, BranchPlan branch) {
    if (branch.role() == null) {
      return switch (mode) {
        case TCC -> TCC;
        case SAGA -> STEP;
        case MESSAGE -> ON_COMMIT;
      };
    }
    return switch (branch.role()) {
      case PIVOT -> PIVOT;
      case AFTER_COMMIT -> AFTER_COMMIT;
      case AFTER_ROLLBACK -> AFTER_ROLLBACK;
    };
  }

  /** The part of a branch that is added to an open transaction. */
  static Part added(Mode mode, BranchPlan branch, @Nullable Kind kind) {
    Part part = of(mode, branch);
    return kind == Kind.UNDO && branch.callerRun() && part.isUndoable()
        ? UNDO
        : part.adaptedTo(kind);
  }

  /** In an open transaction, a branch is TCC or a step as its resource is, if that is known. */
  Part adaptedTo(@Nullable Kind kind) {
    if (this != TCC && this != STEP) {
      return this;
    }
    return kind == Kind.TCC ? TCC : kind == Kind.STEP ? STEP : this;
  }

  boolean fits(Kind kind) {
    return switch (this) {
      case TCC -> kind == Kind.TCC;
      case UNDO -> kind == Kind.UNDO;
      case STEP -> kind == Kind.STEP;
      case SENDER -> kind == Kind.OUTBOX;
      case PIVOT, ON_COMMIT, AFTER_COMMIT, AFTER_ROLLBACK ->
          kind == Kind.STEP || kind == Kind.ACTION;
    };
  }

  boolean isUndoable() {
    return isConfirmed() || this == STEP;
  }

  boolean isConfirmed() {
    return this == TCC || this == UNDO;
  }

  boolean decides() {
    return this == PIVOT || this == SENDER;
  }

  public boolean precedesDecision() {
    return isUndoable() || decides();
  }

  @Override
  public String toString() {
    return title;
  }
}
