package io.entente.testkit;

import io.entente.protocol.internal.plan.Phase;
import io.entente.protocol.internal.plan.ResourceKind;
import java.util.ArrayList;
import java.util.List;

/** One order of calls that a real coordinator and a real network can bring about. */
record CallScenario(String name, List<Move> moves) {
  /** What befalls a call. */
  enum Fate {
    /** It is tried until it has an answer. */
    ANSWERED,
    /** The coordinator never hears its answer. */
    LOST,
    /** Its handler runs, and its local transaction does not commit. */
    CRASHED,
    /** It runs on two instances at once. */
    DOUBLED,
    /** It runs while another instance has the forward call. */
    RACED
  }

  record Move(Phase phase, Fate fate) {}

  static List<CallScenario> of(ResourceKind kind) {
    Phase first = kind == ResourceKind.TCC ? Phase.TRY : Phase.ACTION;
    List<CallScenario> all = new ArrayList<>();
    List<Move> commit =
        kind == ResourceKind.TCC
            ? List.of(plain(first), plain(Phase.CONFIRM))
            : List.of(plain(first));
    vary(all, commit);
    if (kind == ResourceKind.TCC) {
      all.add(named(plain(first), plain(Phase.CONFIRM), new Move(first, Fate.LOST)));
    }
    if (kind != ResourceKind.ACTION) {
      Phase undo = kind == ResourceKind.TCC ? Phase.CANCEL : Phase.COMPENSATE;
      vary(all, List.of(plain(first), plain(undo)));
      all.add(named(plain(undo)));
      all.add(named(plain(undo), new Move(first, Fate.LOST)));
      all.add(named(plain(first), plain(undo), new Move(first, Fate.LOST)));
      all.add(named(new Move(first, Fate.LOST), plain(undo)));
      all.add(named(new Move(first, Fate.CRASHED), plain(undo)));
      all.add(named(new Move(undo, Fate.RACED)));
    }
    return all;
  }

  /** Adds a course as it is, and with each of its calls repeated, crashed and doubled. */
  private static void vary(List<CallScenario> all, List<Move> course) {
    all.add(named(course.toArray(Move[]::new)));
    for (int i = 0; i < course.size(); i++) {
      for (Fate fate : List.of(Fate.LOST, Fate.CRASHED, Fate.DOUBLED)) {
        List<Move> moves = new ArrayList<>(course);
        if (fate == Fate.DOUBLED) {
          moves.remove(i);
        }
        moves.add(i, new Move(course.get(i).phase, fate));
        all.add(named(moves.toArray(Move[]::new)));
      }
    }
  }

  private static Move plain(Phase phase) {
    return new Move(phase, Fate.ANSWERED);
  }

  private static CallScenario named(Move... moves) {
    List<String> words = new ArrayList<>();
    for (int i = 0; i < moves.length; i++) {
      Phase phase = moves[i].phase;
      words.add(
          switch (moves[i].fate) {
            case ANSWERED ->
                i == 0 && phase.isUndo()
                    ? phase + " with no " + forwardOf(phase)
                    : phase.toString();
            case LOST ->
                i > 0 && phase.isForward() ? "a late " + phase : phase + " whose answer is lost";
            case CRASHED -> phase + " that fails at its commit";
            case DOUBLED -> phase + " twice at once";
            case RACED -> forwardOf(phase) + " and " + phase + " at once";
          });
    }
    return new CallScenario(String.join(", then ", words), List.of(moves));
  }

  static Phase forwardOf(Phase undo) {
    return undo == Phase.CANCEL ? Phase.TRY : Phase.ACTION;
  }

  boolean commits() {
    return moves.stream().noneMatch(move -> move.phase.isUndo());
  }

  boolean isRace() {
    return moves.stream().anyMatch(move -> move.fate == Fate.DOUBLED || move.fate == Fate.RACED);
  }
}
