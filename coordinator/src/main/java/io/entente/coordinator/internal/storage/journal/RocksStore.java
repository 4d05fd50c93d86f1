package io.entente.coordinator.internal.storage.journal;

import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;
import org.rocksdb.Checkpoint;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/** An open data directory. Safe for many threads; once it is closed, every use is UNAVAILABLE. */
public final class RocksStore implements WriteSink, AutoCloseable {
  static final long USUAL_CACHE_BYTES = 32 << 20;

  /** A use of the database. */
  interface Use<T extends @Nullable Object> {
    T run() throws RocksDBException;
  }

  /** A use that gives nothing back. */
  interface Reading {
    void run() throws RocksDBException;
  }

  /** RocksDB would crash the process if it were closed under a reader. */
  private final ReadWriteLock users = new ReentrantReadWriteLock();

  private boolean closed;
  final DataDirectory directory;
  private final RocksOptions tuning;
  final JournalFormat format = new JournalFormat();
  final RocksDB db;
  final ColumnFamilyHandle meta;
  final ColumnFamilyHandle events;
  final ColumnFamilyHandle open;
  final ColumnFamilyHandle xids;

  private RocksStore(DataDirectory directory, boolean create, boolean readOnly, long cacheBytes)
      throws IOException {
    this.directory = directory;
    tuning = new RocksOptions(create, directory.isMember(), readOnly, cacheBytes);
    String path = directory.journal().toString();
    List<ColumnFamilyHandle> handles = new ArrayList<>();
    try {
      // A secondary uses its own path only for an info log, and Tuning sends that elsewhere.
      db =
          readOnly
              ? RocksDB.openAsSecondary(tuning.database, path, path, tuning.families, handles)
              : RocksDB.open(tuning.database, path, tuning.families, handles);
    } catch (RocksDBException e) {
      tuning.close();
      if (Text.cause(e).contains("/LOCK: ")
          && Text.cause(e).matches("(?s).*(While lock file|lock hold by).*")) {
        throw new JournalException(directory + " is locked: another coordinator is using it");
      }
      throw new JournalException("cannot open " + directory, e);
    }
    meta = handles.get(0);
    events = handles.get(1);
    open = handles.get(2);
    xids = handles.get(3);
  }

  /** Opens a single node's directory for its one writer, and sets up a new one. */
  public static RocksStore open(Path path) {
    return open(path, USUAL_CACHE_BYTES);
  }

  /** The same, with a cache of this size. */
  public static RocksStore open(Path path, long cacheBytes) {
    DataDirectory directory = new DataDirectory(path);
    if (directory.isMember()) {
      throw new JournalException(
          directory
              + " belongs to a member of a cluster; start it with its --node and --cluster, or make"
              + " a single node of it with \"entente restore\"");
    }
    return open(directory, cacheBytes);
  }

  static RocksStore open(DataDirectory directory, long cacheBytes) {
    directory.refuseBackup();
    RocksStore store = null;
    try {
      boolean create = !directory.isFormatted();
      if (create) {
        directory.prepare();
      }
      directory.closeToOthers();
      String damage = WriteAheadLogCheck.damage(directory);
      if (damage != null) {
        throw new JournalException(
            damage + "; starting would lose acknowledged records, so restore a backup");
      }
      store = new RocksStore(directory, create, false, cacheBytes);
      if (create) {
        directory.markFormatted();
      }
      directory.dropCheckpoints();
      store.tuning.logWarnings();
      return store;
    } catch (IOException e) {
      if (store != null) {
        store.close();
      }
      throw new JournalException("cannot open " + directory + ": " + e);
    }
  }

  /** Where a server with this directory remembers the alerts that it has posted. */
  public static Path alertsFile(Path path) {
    return path.resolve(DataDirectory.ALERTS_FILE);
  }

  /** Opens a directory without changing it, whether or not a server has it open. */
  public static RocksStore openToRead(Path path) {
    DataDirectory directory = new DataDirectory(path);
    try {
      if (!directory.isFormatted()) {
        throw new JournalException(path + " is not a data directory of Entente");
      }
      return new RocksStore(directory, false, true, USUAL_CACHE_BYTES);
    } catch (IOException e) {
      throw new JournalException("cannot open " + directory + ": " + e);
    }
  }

  /** Lets a store that was opened to read see what the server has written since. */
  public void catchUp() {
    read(db::tryCatchUpWithPrimary);
  }

  @Override
  public void write(StoreWrite changes) {
    use("write to", () -> write(tuning.synced, changes.batch));
  }

  /**
   * Takes a member's changes, if any, together with the note of how far it has come. It does not
   * sync, since the Raft log has them.
   */
  public void apply(byte @Nullable [] changes, byte[] note) {
    use(
        "write to",
        () -> {
          try (WriteBatch batch = changes == null ? new WriteBatch() : new WriteBatch(changes)) {
            batch.put(meta, JournalFormat.bytes(JournalFormat.REPLICA), note);
            return write(tuning.unsynced, batch);
          }
        });
  }

  /** The latest note that was applied, or null. */
  public byte @Nullable [] note() {
    return meta(JournalFormat.REPLICA);
  }

  byte @Nullable [] meta(String key) {
    return this.<byte @Nullable []>use("read", () -> db.get(meta, JournalFormat.bytes(key)));
  }

  private boolean write(WriteOptions options, WriteBatch batch) throws RocksDBException {
    db.write(options, batch);
    return true;
  }

  /** Compacts the keys of a family up to one, or all of them. Closing the store ends it early. */
  void compact(ColumnFamilyHandle family, byte @Nullable [] end) throws RocksDBException {
    db.compactRange(family, null, end, tuning.compaction);
  }

  /**
   * Throws if a flush or a compaction has failed in a way that stops writes. Otherwise an idle
   * server would look well until its next transaction.
   */
  public void requireWritable() {
    use(
        "write to",
        () -> {
          if (db.getLongProperty("rocksdb.background-errors") > 0) {
            db.delete(meta, tuning.unsynced, new byte[0]);
          }
          return true;
        });
  }

  /** Makes a synced copy in a new folder on the same file system, mostly of hard links. */
  Path checkpoint(Path folder) {
    return use(
        "make a checkpoint of",
        () -> {
          try (Checkpoint checkpoint = Checkpoint.create(db)) {
            checkpoint.createCheckpoint(folder.toString());
            return folder;
          }
        });
  }

  void read(Reading reading) {
    use(
        "read",
        () -> {
          reading.run();
          return true;
        });
  }

  <T extends @Nullable Object> T use(String verb, Use<T> use) {
    users.readLock().lock();
    try {
      if (closed) {
        throw new RefusedException(ErrorCode.UNAVAILABLE, "the journal is closed");
      }
      return use.run();
    } catch (RocksDBException e) {
      throw new JournalException("cannot " + verb + " " + directory, e);
    } finally {
      users.readLock().unlock();
    }
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      tuning.compaction.setCanceled(true);
    }
    users.writeLock().lock();
    try {
      if (!closed) {
        closed = true;
        db.close();
        tuning.close();
      }
    } finally {
      users.writeLock().unlock();
    }
  }
}
