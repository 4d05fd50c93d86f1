package io.entente.coordinator.internal.features.sequences;

import static java.util.Objects.requireNonNull;

import io.entente.coordinator.internal.transaction.engine.EngineEnvironment;
import io.entente.coordinator.internal.transaction.engine.EngineOutput;
import io.entente.coordinator.internal.transaction.state.DurableState;
import io.entente.coordinator.internal.transaction.state.Fact;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.Names;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.UserKeys;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.plan.Plan;
import io.entente.protocol.internal.plan.SequenceKind;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** The named sequences. A number is heard of only once the record that uses it up is durable. */
public final class SequenceMachine {
  private static final int MAX_SEQUENCES = 10_000;
  private static final int MAX_COUNT = 1_000_000;

  /** Half the range of a long, so that no sequence can reach its end. */
  private static final long MAX_START = 1L << 62;

  private final Map<String, Fact.Sequence> sequences = new HashMap<>();

  /** The draws that a lookup on disk would not find yet. */
  private final Map<String, Fact.Draw> recent = new HashMap<>();

  private final DurableState durable;
  private final EngineOutput output;
  private final EngineEnvironment surroundings;
  private final int nameLength;

  public SequenceMachine(
      DurableState durable, EngineOutput output, EngineEnvironment surroundings, int nameLength) {
    this.durable = durable;
    this.output = output;
    this.surroundings = surroundings;
    this.nameLength = nameLength;
    durable
        .facts(Fact.SEQUENCES, Fact.Sequence.class)
        .forEach(each -> sequences.put(each.name(), each));
  }

  /** A new one is {@code held} while it may be one that a restored backup has missed. */
  public Response define(Request.DefineSequence request, boolean held, Principal who) {
    String name = Names.check("sequence", request.name(), nameLength);
    who.require(
        who.covers(Principal.Role.OPERATOR, name) ? Principal.Role.OPERATOR : Principal.Role.CALLER,
        name);
    Fact.Sequence known = sequences.get(name);
    long start = request.start() != null ? request.start() : known != null ? known.start() : 1;
    checkStart("start", start);
    if (known == null) {
      if (sequences.size() >= MAX_SEQUENCES) {
        throw new RefusedException(
            ErrorCode.TOO_LARGE, "there are " + MAX_SEQUENCES + " sequences, which is the limit");
      }
      record(new Fact.Sequence(name, request.kind(), start, start, held));
    } else if (known.kind() != request.kind() || known.start() != start) {
      throw new RefusedException(
          ErrorCode.CONFLICT,
          "sequence "
              + Text.quote(name)
              + " is "
              + known.kind()
              + " from "
              + known.start()
              + ", and neither its kind nor its start can change");
    }
    return new Response.Ok();
  }

  public Response draw(Request.Draw request, Principal who) {
    who.require(Principal.Role.CALLER, request.sequence());
    Fact.Sequence sequence = existing(request.sequence());
    String key = request.key();
    if (request.count() < 1 || request.count() > (key == null ? MAX_COUNT : 1)) {
      throw RefusedException.invalid("count must be from 1 to " + MAX_COUNT + ", and 1 with a key");
    } else if (key != null) {
      return new Response.Drawn(
          byKey(sequence, UserKeys.check("the key", key, UserKeys.MAX_BYTES)));
    } else if (sequence.kind() == SequenceKind.GAPLESS) {
      throw RefusedException.invalid(
          "sequence "
              + Text.quote(sequence.name())
              + " is gapless, so it needs a key: a lost answer would otherwise be a gap");
    }
    return new Response.Drawn(take(sequence, request.count()));
  }

  private long byKey(Fact.Sequence sequence, String key) {
    String place = Fact.Draw.place(sequence.name(), key);
    Fact.Draw draw =
        recent.containsKey(place) ? recent.get(place) : (Fact.Draw) durable.fact(place);
    if (draw == null) {
      Response.Refusal obstacle = surroundings.admissionRefusal();
      if (obstacle != null) {
        throw new RefusedException(obstacle.code(), obstacle.detail());
      }
      draw = new Fact.Draw(sequence.name(), key, take(sequence, 1));
      recent.put(place, draw);
      output.record(draw);
    }
    return draw.value();
  }

  public Response release(Request.ReleaseSequence request, Principal who) {
    who.require(Principal.Role.OPERATOR, request.name());
    Fact.Sequence sequence = existing(request.name());
    checkStart("next", request.next());
    if (sequence.held() ? request.next() < sequence.next() : request.next() != sequence.next()) {
      throw new RefusedException(
          ErrorCode.CONFLICT,
          "sequence "
              + Text.quote(sequence.name())
              + (sequence.held()
                  ? " cannot go back below "
                  : " is not held, and its next number is ")
              + sequence.next());
    }
    record(sequence.at(request.next(), false));
    return new Response.Ok();
  }

  /** Refuses a plan whose commit could not draw its numbers. */
  public void check(Plan plan) {
    for (String name : plan.numbers()) {
      if (usable(existing(name)).kind() != SequenceKind.GAPLESS) {
        throw RefusedException.invalid("numbers: sequence " + Text.quote(name) + " is not gapless");
      }
    }
  }

  /** Draws for a plan that has been checked. The decision must be recorded in the same command. */
  public Map<String, Long> drawFor(Plan plan) {
    Map<String, Long> numbers = new LinkedHashMap<>();
    plan.numbers()
        .forEach(
            name -> {
              Fact.Sequence sequence = requireNonNull(sequences.get(name));
              if (sequence.held()) {
                throw new IllegalStateException(
                    "a transaction commits while sequence " + name + " is held");
              }
              numbers.put(name, take(sequence, 1));
            });
    return numbers;
  }

  public void durable(Fact fact) {
    if (fact instanceof Fact.Draw) {
      recent.remove(fact.place());
    }
  }

  private long take(Fact.Sequence sequence, int count) {
    record(usable(sequence).at(Math.addExact(sequence.next(), count), false));
    return sequence.next();
  }

  private void record(Fact.Sequence sequence) {
    sequences.put(sequence.name(), sequence);
    output.record(sequence);
  }

  private Fact.Sequence existing(String name) {
    Fact.Sequence sequence = sequences.get(name);
    if (sequence == null) {
      throw new RefusedException(
          ErrorCode.NOT_FOUND, "no sequence is named " + Text.quote(name) + "; create it first");
    }
    return sequence;
  }

  private static Fact.Sequence usable(Fact.Sequence sequence) {
    if (sequence.held()) {
      throw new RefusedException(
          ErrorCode.CONFLICT,
          "sequence "
              + Text.quote(sequence.name())
              + " may have given out numbers that a restored backup has missed, and is held until"
              + " \"entente sequence release\"");
    }
    return sequence;
  }

  private static void checkStart(String what, long value) {
    if (value < 0 || value > MAX_START) {
      throw RefusedException.invalid(what + " must be from 0 to " + MAX_START);
    }
  }
}
