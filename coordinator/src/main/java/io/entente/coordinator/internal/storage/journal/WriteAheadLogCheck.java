package io.entente.coordinator.internal.storage.journal;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Finds the damage that RocksDB would take for a torn tail, and so drop with all that follows it: a
 * record whose header is zeroed, or whose length now points past the end of the file.
 *
 * <p>A log is blocks of 32 KiB. A record has a masked CRC-32C of its type and body, a length, the
 * type and the body, and a batch is one record or a run of them.
 */
final class WriteAheadLogCheck {
  private static final int BLOCK = 32 << 10;
  private static final int HEADER = 7;
  private static final int WHOLE_BATCH = 1;
  private static final int START_OF_BATCH = 2;

  private final ByteBuffer bytes;
  private final CRC32C crc = new CRC32C();

  private WriteAheadLogCheck(byte[] contents) {
    bytes = ByteBuffer.wrap(contents).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Says where a directory's logs are damaged before their ends, or returns null. */
  static @Nullable String damage(DataDirectory directory) throws IOException {
    if (directory.isMember()) {
      return null; // Its logs are not synced, so a power cut may leave holes in them.
    }
    for (Path file :
        Files.isDirectory(directory.journal())
            ? DataDirectory.list(directory.journal())
            : List.<Path>of()) {
      int place = file.toString().endsWith(".log") ? damagedAt(file) : -1;
      if (place >= 0) {
        return file
            + " is damaged at byte "
            + place
            + ", where a checksum fails before the end of the log";
      }
    }
    return null;
  }

  private static int damagedAt(Path file) throws IOException {
    try {
      return new WriteAheadLogCheck(Files.readAllBytes(file)).damagedAt();
    } catch (NoSuchFileException e) {
      return -1; // A running server has finished with it.
    }
  }

  /** A batch is written only once the one before is synced, so a later one proves that this was. */
  private int damagedAt() {
    int place = 0;
    while (isWhole(place)) {
      place += HEADER + length(place);
      place += BLOCK - place % BLOCK < HEADER ? BLOCK - place % BLOCK : 0;
    }
    for (int later = place + 1; later + HEADER <= bytes.limit(); later++) {
      int type = bytes.get(later + HEADER - 1);
      if ((type == WHOLE_BATCH || type == START_OF_BATCH) && isWhole(later)) {
        return place;
      }
    }
    return place + HEADER <= bytes.limit() && isWholeAtAnotherLength(place) ? place : -1;
  }

  private boolean isWhole(int place) {
    if (place + HEADER > bytes.limit() || place + HEADER + length(place) > end(place)) {
      return false;
    }
    crc.reset();
    crc.update(bytes.array(), place + HEADER - 1, 1 + length(place));
    return matches(place);
  }

  /** Whether it is the last record, and whole but for its length. */
  private boolean isWholeAtAnotherLength(int place) {
    crc.reset();
    crc.update(bytes.array(), place + HEADER - 1, end(place) - (place + HEADER - 1));
    return matches(place);
  }

  private int length(int place) {
    return Short.toUnsignedInt(bytes.getShort(place + Integer.BYTES));
  }

  /** The end of its block, or of the file. */
  private int end(int place) {
    return Math.min(bytes.limit(), place - place % BLOCK + BLOCK);
  }

  private boolean matches(int place) {
    return Integer.rotateRight((int) crc.getValue(), 15) + 0xa282ead8 == bytes.getInt(place);
  }
}
