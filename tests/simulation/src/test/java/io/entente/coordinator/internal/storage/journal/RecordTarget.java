package io.entente.coordinator.internal.storage.journal;

import io.entente.coordinator.internal.transaction.state.Event;
import java.util.List;

/** Any bytes are a record or a {@link JournalException}, and a record is stored as itself. */
public final class RecordTarget {
  private static final JournalFormat FORMAT = new JournalFormat();
  private static final byte[] KEY = JournalFormat.eventKey(1, 0);

  private RecordTarget() {}

  public static void fuzzerTestOneInput(byte[] bytes) {
    try {
      FORMAT.decodeFact("place", bytes).place();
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
