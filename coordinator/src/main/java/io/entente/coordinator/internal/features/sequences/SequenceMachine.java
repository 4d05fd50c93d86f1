package io.entente.coordinator.internal.features.sequences;

import static java.util.Objects.requireNonNull;

import io.entente.coordinator.internal.loop.LoopStateMachine;
import io.entente.coordinator.internal.transaction.engine.EngineEnvironment;
import io.entente.coordinator.internal.transaction.engine.EngineOutput;
import io.entente.coordinator.internal.transaction.engine.NumberSource;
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
final class SequenceMachine implements LoopStateMachine, NumberSource {
  private static final int MAX_SEQUENCES = 10_000;
  private static final int MAX_COUNT = 1_000_000;

  /** Half the range of a long, so that no sequence can reach its end. */
  private static final long MAX_START = 1L << 62;

  private final Map<String, StoredSequence> sequences = new HashMap<>();

  /** The draws that a lookup on disk would not find yet. */
  private final Map<String, DrawnNumber> recent = new HashMap<>();

  private final DurableState durable;
  private final EngineOutput output;
  private final EngineEnvironment environment;
  private final int nameLength;

  SequenceMachine(
      DurableState durable, EngineOutput output, EngineEnvironment environment, int nameLength) {
    this.durable = durable;
    this.output = output;
    this.environment = environment;
    this.nameLength = nameLength;
    durable
        .facts(StoredSequence.PREFIX, StoredSequence.class)
        .forEach(each -> sequences.put(each.name(), each));
  }

  /** A new one is {@code held} while it may be one that a restored backup has missed. */
  Response define(Request.DefineSequence request, boolean held, Principal who) {
    String name = Names.check("sequence", request.name(), nameLength);
    who.require(
        who.covers(Principal.Role.OPERATOR, name) ? Principal.Role.OPERATOR : Principal.Role.CALLER,
        name);
    StoredSequence known = sequences.get(name);
    long start = request.start() != null ? request.start() : known != null ? known.start() : 1;
    checkStart("start", start);
    if (known == null) {
      if (sequences.size() >= MAX_SEQUENCES) {
        throw new RefusedException(
            ErrorCode.TOO_LARGE, "there are " + MAX_SEQUENCES + " sequences, which is the limit");
      }
      record(new StoredSequence(name, request.kind(), start, start, held));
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

  Response draw(Request.Draw request, Principal who) {
    who.require(Principal.Role.CALLER, request.sequence());
    StoredSequence sequence = existing(request.sequence());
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

  private long byKey(StoredSequence sequence, String key) {
    String place = DrawnNumber.place(sequence.name(), key);
    DrawnNumber draw =
        recent.containsKey(place) ? recent.get(place) : durable.fact(place, DrawnNumber.class);
    if (draw == null) {
      Response.Refusal obstacle = environment.admissionRefusal();
      if (obstacle != null) {
        throw new RefusedException(obstacle.code(), obstacle.detail());
      }
      draw = new DrawnNumber(sequence.name(), key, take(sequence, 1));
      recent.put(place, draw);
      output.record(draw);
    }
    return draw.value();
  }

  Response release(Request.ReleaseSequence request, Principal who) {
    who.require(Principal.Role.OPERATOR, request.name());
    StoredSequence sequence = existing(request.name());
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

  @Override
  public void check(Plan plan) {
    for (String name : plan.numbers()) {
      if (usable(existing(name)).kind() != SequenceKind.GAPLESS) {
        throw RefusedException.invalid("numbers: sequence " + Text.quote(name) + " is not gapless");
      }
    }
  }

  @Override
  public Map<String, Long> drawFor(Plan plan) {
    Map<String, Long> numbers = new LinkedHashMap<>();
    plan.numbers()
        .forEach(
            name -> {
              StoredSequence sequence = requireNonNull(sequences.get(name));
              if (sequence.held()) {
                throw new IllegalStateException(
                    "a transaction commits while sequence " + name + " is held");
              }
              numbers.put(name, take(sequence, 1));
            });
    return numbers;
  }

  @Override
  public void durable(Fact fact, long now) {
    if (fact instanceof DrawnNumber) {
      recent.remove(fact.place());
    }
  }

  private long take(StoredSequence sequence, int count) {
    record(usable(sequence).at(Math.addExact(sequence.next(), count), false));
    return sequence.next();
  }

  private void record(StoredSequence sequence) {
    sequences.put(sequence.name(), sequence);
    output.record(sequence);
  }

  private StoredSequence existing(String name) {
    StoredSequence sequence = sequences.get(name);
    if (sequence == null) {
      throw new RefusedException(
          ErrorCode.NOT_FOUND, "no sequence is named " + Text.quote(name) + "; create it first");
    }
    return sequence;
  }

  private static StoredSequence usable(StoredSequence sequence) {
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
