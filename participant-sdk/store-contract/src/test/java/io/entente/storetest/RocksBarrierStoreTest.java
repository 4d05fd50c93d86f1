package io.entente.storetest;

import static io.entente.storetest.RocksBarrierStore.bytes;
import static io.entente.storetest.RocksBarrierStore.text;

import io.entente.sdk.Barrier;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Transaction;
import org.rocksdb.TransactionDB;
import org.rocksdb.TransactionDBOptions;
import org.rocksdb.WriteOptions;

/** A store that is written against the public interface keeps both contracts. */
class RocksBarrierStoreTest {
  @TempDir Path directory;

  @Nested
  class AsABarrier extends BarrierContract {
    @Override
    protected StoreUnderTest fresh() throws RocksDBException {
      return new EmptyDatabase(directory);
    }
  }

  @Nested
  class AsAnOutbox extends OutboxContract {
    @Override
    protected StoreUnderTest fresh() throws RocksDBException {
      return new EmptyDatabase(directory);
    }
  }

  private static final class EmptyDatabase implements StoreUnderTest {
    private final Options options = new Options().setCreateIfMissing(true);
    private final TransactionDBOptions locks =
        new TransactionDBOptions().setTransactionLockTimeout(60_000);
    private final WriteOptions synced = new WriteOptions().setSync(true);
    private final ReadOptions latest = new ReadOptions();
    private final TransactionDB db;

    EmptyDatabase(Path directory) throws RocksDBException {
      db = TransactionDB.open(options, locks, directory.toString());
    }

    @Override
    public Barrier barrier() {
      return Barrier.on(new RocksBarrierStore(db, synced, latest));
    }

    @Override
    public void write(Object local, String note) throws RocksDBException {
      ((Transaction) local).put(bytes("note/" + UUID.randomUUID()), bytes(note));
    }

    @Override
    public List<String> effects() {
      List<String> notes = new ArrayList<>();
      try (RocksIterator all = db.newIterator()) {
        for (all.seek(bytes("note/"));
            all.isValid() && text(all.key()).startsWith("note/");
            all.next()) {
          notes.add(text(all.value()));
        }
      }
      return notes;
    }

    @Override
    public void administer(String command) throws RocksDBException {
      String[] words = command.split(" ");
      if (words[0].equals("put")) {
        db.put(bytes(words[1]), bytes(words[2]));
      } else {
        db.delete(bytes(words[1]));
      }
    }

    @Override
    public void close() {
      db.close();
      latest.close();
      synced.close();
      locks.close();
      options.close();
    }
  }
}
