package io.entente.coordinator.internal.journal;

import io.entente.coordinator.internal.engine.Event;
import java.util.List;

/** Any bytes are a record or a {@link JournalException}, and a record is stored as itself. */
public final class RecordTarget {
  private static final Format FORMAT = new Format();
  private static final byte[] KEY = Format.eventKey(1, 0);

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
