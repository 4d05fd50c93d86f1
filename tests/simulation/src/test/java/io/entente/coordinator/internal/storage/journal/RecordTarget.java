package io.entente.coordinator.internal.storage.journal;

import io.entente.coordinator.internal.features.jobs.JobClock;
import io.entente.coordinator.internal.features.jobs.StoredJob;
import io.entente.coordinator.internal.features.revisions.LatestRevision;
import io.entente.coordinator.internal.features.revisions.Revision;
import io.entente.coordinator.internal.features.sequences.DrawnNumber;
import io.entente.coordinator.internal.features.sequences.StoredSequence;
import io.entente.coordinator.internal.features.sequences.WorkerMark;
import io.entente.coordinator.internal.transaction.state.Event;
import io.entente.coordinator.internal.transaction.state.Fact;
import io.entente.coordinator.internal.transaction.state.JournalClock;
import io.entente.coordinator.internal.transaction.state.ResourceBinding;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Any bytes are a record or a {@link JournalException}, and a record is stored as itself. */
public final class RecordTarget {
  private static final JournalFormat FORMAT = new JournalFormat();
  private static final byte[] KEY = JournalFormat.eventKey(1, 0);

  private static final Map<Integer, Class<? extends Fact>> FACTS =
      Stream.of(
              ResourceBinding.class,
              StoredSequence.class,
              DrawnNumber.class,
              WorkerMark.class,
              Revision.class,
              LatestRevision.class,
              StoredJob.class,
              JobClock.class,
              Fact.Identity.class,
              JournalClock.class,
              Fact.Restore.class)
          .collect(
              Collectors.toMap(type -> type.getAnnotation(Fact.Tag.class).value(), type -> type));

  private RecordTarget() {}

  public static void fuzzerTestOneInput(byte[] bytes) {
    try {
      FORMAT
          .decodeFact(
              "place",
              bytes,
              FACTS.getOrDefault(bytes.length == 0 ? 0 : (int) bytes[0], Fact.Identity.class))
          .place();
    } catch (JournalException notAFact) {
      List<Event> events;
      try {
        events = FORMAT.decode(KEY, bytes);
      } catch (JournalException refused) {
        return;
      }
      events.forEach(RecordTarget::requireRoundTrip);
    }
  }

  public static byte[] encode(Event event) {
    return FORMAT.encode(List.of(event));
  }

  public static void requireRoundTrip(Event event) {
    if (!FORMAT.decode(KEY, FORMAT.encode(List.of(event, event))).equals(List.of(event, event))) {
      throw new AssertionError("it comes back changed: " + event);
    }
  }
}
