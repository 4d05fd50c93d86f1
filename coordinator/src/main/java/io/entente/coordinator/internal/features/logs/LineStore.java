package io.entente.coordinator.internal.features.logs;

import io.entente.coordinator.internal.storage.journal.JournalException;
import io.entente.coordinator.internal.storage.journal.JournalFormat;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.LogLine;
import io.entente.protocol.internal.wire.TaggedCodec;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;
import org.rocksdb.AbstractNativeReference;
import org.rocksdb.CompactionOptionsFIFO;
import org.rocksdb.CompactionStyle;
import org.rocksdb.CompressionType;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Status;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The lines that services have logged, in a database beside the journal. It is never synced,
 * replicated or backed up, and drops its oldest tables to stay within its size. Safe for many
 * threads.
 *
 * <p>A line is under {@code t}, its time and a serial number. Its index entry, under {@code x}, its
 * xid, a zero and the same two, is written with it, and so is dropped with it.
 */
public final class LineStore implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LineStore.class);
  private static final byte[] BY_TIME = {'t'};
  private static final int PLACE_BYTES = 2 * Long.BYTES;

  /** Tables are never merged, and each is an open file, so their size grows with the store's. */
  private static final int BUFFERS = 64;

  private final TaggedCodec<Stored> codec = new TaggedCodec<>(Map.of(1, Stored.class));
  private final ReadWriteLock users = new ReentrantReadWriteLock();
  private final Deque<AbstractNativeReference> owned = new ArrayDeque<>();
  private final Path folder;
  private final long maxBytes;

  /** Starts above the numbers of any earlier run, which took far fewer than this a millisecond. */
  private final AtomicLong serials;

  private @Nullable RocksDB db;
  private boolean closed;

  /** A line, and who sent it. */
  public record Stored(String service, String instance, LogLine line) {}

  /** Where a line is in the order of time. */
  public record Place(long at, long serial) {}

  /** Opens nothing until there is a line, so those who send none pay nothing. */
  public LineStore(Path data, long maxBytes, long now) {
    folder = data.resolve("lines");
    this.maxBytes = maxBytes;
    serials = new AtomicLong(now * 100_000);
  }

  public void append(List<Stored> lines) {
    use(
        true,
        open -> {
          try (WriteBatch batch = new WriteBatch();
              WriteOptions unsynced = new WriteOptions()) {
            for (Stored each : lines) {
              Place place = new Place(each.line.at(), serials.incrementAndGet());
              ByteArrayOutputStream value = new ByteArrayOutputStream();
              codec.write(each, value);
              batch.put(key(BY_TIME, place), value.toByteArray());
              batch.put(key(byXid(each.line.xid()), place), new byte[0]);
            }
            open.write(unsynced, batch);
          }
        });
  }

  /** Gives the lines below a place, of one xid or all, newest first, until the visitor says no. */
  public void scanDown(@Nullable String xid, Place below, BiPredicate<Place, Stored> visitor) {
    byte[] prefix = xid == null ? BY_TIME : byXid(xid);
    use(
        false,
        open -> {
          try (RocksIterator keys = open.newIterator()) {
            for (keys.seekForPrev(key(prefix, below)); keys.isValid(); keys.prev()) {
              Place place = place(prefix, keys.key());
              if (place == null) {
                return;
              }
              byte[] value = xid == null ? keys.value() : open.get(key(BY_TIME, place));
              if (value != null
                  && !place.equals(below)
                  && !visitor.test(place, codec.readAll(value).get(0))) {
                return;
              }
            }
            keys.status();
          }
        });
  }

  private static byte[] byXid(String xid) {
    return JournalFormat.bytes("x" + xid + "\0");
  }

  private static byte[] key(byte[] prefix, Place place) {
    return ByteBuffer.allocate(prefix.length + PLACE_BYTES)
        .put(prefix)
        .putLong(place.at)
        .putLong(place.serial)
        .array();
  }

  /** Null if the key is under another prefix. */
  private static @Nullable Place place(byte[] prefix, byte[] key) {
    if (key.length != prefix.length + PLACE_BYTES
        || !Arrays.equals(key, 0, prefix.length, prefix, 0, prefix.length)) {
      return null;
    }
    ByteBuffer rest = ByteBuffer.wrap(key, prefix.length, PLACE_BYTES);
    return new Place(rest.getLong(), rest.getLong());
  }

  private interface Use {
    void run(RocksDB open) throws RocksDBException, IOException;
  }

  private void use(boolean create, Use use) {
    users.readLock().lock();
    try {
      RocksDB open = open(create);
      if (open != null) {
        use.run(open);
      }
    } catch (RocksDBException | IOException e) {
      throw new JournalException("cannot use the log lines in " + folder, e);
    } finally {
      users.readLock().unlock();
    }
  }

  private synchronized @Nullable RocksDB open(boolean create) throws RocksDBException {
    if (db == null && !closed && (create || Files.exists(folder))) {
      Options options = options();
      try {
        db = RocksDB.open(options, folder.toString());
      } catch (RocksDBException e) {
        if (e.getStatus() == null || e.getStatus().getCode() != Status.Code.Corruption) {
          throw e;
        }
        LOG.warn("dropping the log lines in {}: {}", folder, Text.printable(Text.cause(e)));
        RocksDB.destroyDB(folder.toString(), options);
        db = RocksDB.open(options, folder.toString());
      }
    }
    return db;
  }

  private Options options() {
    release();
    CompactionOptionsFIFO oldestFirst = new CompactionOptionsFIFO().setMaxTableFilesSize(maxBytes);
    Options options =
        new Options()
            .setCreateIfMissing(true)
            .setKeepLogFileNum(1)
            .setInfoLogLevel(InfoLogLevel.WARN_LEVEL)
            .setAllowFAllocate(false)
            .setCompactionStyle(CompactionStyle.FIFO)
            .setCompactionOptionsFIFO(oldestFirst)
            .setWriteBufferSize(maxBytes / BUFFERS)
            .setCompressionType(CompressionType.LZ4_COMPRESSION);
    owned.addAll(List.of(options, oldestFirst));
    return options;
  }

  private void release() {
    owned.forEach(AbstractNativeReference::close);
    owned.clear();
  }

  @Override
  public void close() {
    users.writeLock().lock();
    try {
      closed = true;
      if (db != null) {
        db.close();
        db = null;
      }
      release();
    } finally {
      users.writeLock().unlock();
    }
  }
}
