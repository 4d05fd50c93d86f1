package io.entente.coordinator.internal.storage.journal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.entente.coordinator.internal.transaction.state.Event;
import io.entente.coordinator.internal.transaction.state.JournalEntry;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * One transaction as it is stored. Decoding takes most of a search's time, so a search first asks
 * what the bytes could hold.
 */
public final class StoredTransaction {
  /** CBOR has a text's UTF-8 in one piece, unless it is some thousands of characters long. */
  private static final int WHOLE_TEXT = 1000;

  private final JournalFormat format;
  private final long began;
  private final List<Stored> stored = new ArrayList<>();

  private static final class Stored {
    final byte[] key;
    final byte[] value;

    Stored(byte[] key, byte[] value) {
      this.key = key;
      this.value = value;
    }
  }

  StoredTransaction(JournalFormat format, long began) {
    this.format = format;
    this.began = began;
  }

  /** Takes them in any order. */
  void add(byte[] key, byte[] value) {
    stored.add(new Stored(key, value));
  }

  boolean isEmpty() {
    return stored.isEmpty();
  }

  public long began() {
    return began;
  }

  public long bytes() {
    return stored.stream().mapToLong(each -> each.value.length).sum();
  }

  /** False only if no event has this text as a name or a value. */
  public boolean mayHold(String text) {
    String wanted = new String(JournalFormat.bytes(text), ISO_8859_1);
    return text.length() > WHOLE_TEXT
        || stored.stream().anyMatch(each -> new String(each.value, ISO_8859_1).contains(wanted));
  }

  /** False only if it has no decision to roll back, which always has this field. */
  public boolean mayRollBack() {
    return mayHold("reason");
  }

  /** Its entries in order. */
  public List<JournalEntry> decode() {
    stored.sort(Comparator.comparingInt(each -> JournalFormat.sequence(each.key)));
    List<JournalEntry> entries = new ArrayList<>();
    String xid = null;
    for (Stored each : stored) {
      int sequence = JournalFormat.sequence(each.key);
      for (Event event : format.decode(each.key, each.value)) {
        if (xid == null) {
          if (!(event instanceof Event.Began first)) {
            throw new JournalException("transaction " + began + " has no first record");
          }
          xid = first.plan().xid();
        }
        entries.add(new JournalEntry(began, xid, sequence++, event, 0));
      }
    }
    return entries;
  }
}
