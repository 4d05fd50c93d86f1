package io.entente.storetest;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.entente.sdk.store.RowKey;
import io.entente.sdk.store.StoreTransaction;
import io.entente.sdk.store.TransactionalStore;
import java.util.Locale;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Transaction;
import org.rocksdb.TransactionDB;
import org.rocksdb.WriteOptions;

/**
 * A barrier's store on RocksDB, written with public types alone. docs/reference/other-stores.md
 * links to it.
 */
final class RocksBarrierStore implements TransactionalStore {
  private final TransactionDB db;
  private final WriteOptions synced;
  private final ReadOptions latest;

  RocksBarrierStore(TransactionDB db, WriteOptions synced, ReadOptions latest) {
    this.db = db;
    this.synced = synced;
    this.latest = latest;
  }

  @Override
  public String open() throws RocksDBException {
    return update("id", id -> id == null ? UUID.randomUUID().toString() : id);
  }

  @Override
  public String bind(String coordinator) throws RocksDBException {
    return update("coordinator", owner -> owner == null ? coordinator : owner);
  }

  @Override
  public String rebindCommand(String coordinator) {
    return coordinator == null ? "delete coordinator" : "put coordinator " + coordinator;
  }

  @Override
  public void purge(long horizon) throws RocksDBException {
    update("horizon", old -> Long.toString(Math.max(horizon, number(old))));
    String end = rowsFrom(horizon);
    try (RocksIterator rows = db.newIterator();
        WriteOptions unsynced = new WriteOptions()) {
      for (rows.seek(bytes("row/"));
          rows.isValid() && text(rows.key()).compareTo(end) < 0;
          rows.next()) {
        db.delete(unsynced, rows.key());
      }
    }
  }

  @Override
  public StoreTransaction begin() {
    Transaction transaction = db.beginTransaction(synced);
    return new StoreTransaction() {
      @Override
      public String lock(RowKey key) throws RocksDBException {
        return text(transaction.getForUpdate(latest, bytes(key), true));
      }

      @Override
      public void write(RowKey key, String value) throws RocksDBException {
        transaction.put(bytes(key), bytes(value));
      }

      @Override
      public long horizon() throws RocksDBException {
        return number(text(db.get(bytes("horizon"))));
      }

      @Override
      public Object local() {
        return transaction;
      }

      @Override
      public void commit() throws RocksDBException {
        transaction.commit();
      }

      @Override
      public void close() {
        transaction.close();
      }
    };
  }

  /** Changes one value under its lock, and returns the new one. */
  private String update(String key, UnaryOperator<String> change) throws RocksDBException {
    try (Transaction transaction = db.beginTransaction(synced)) {
      String value = change.apply(text(transaction.getForUpdate(latest, bytes(key), true)));
      if (value != null) {
        transaction.put(bytes(key), bytes(value));
        transaction.commit();
      }
      return value;
    }
  }

  private static String rowsFrom(long began) {
    return String.format(Locale.ROOT, "row/%019d/", began);
  }

  private static byte[] bytes(RowKey key) {
    return bytes(rowsFrom(key.began()) + key.xid().length() + "/" + key.xid() + key.branch());
  }

  static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  static String text(byte[] bytes) {
    return bytes == null ? null : new String(bytes, UTF_8);
  }

  private static long number(String text) {
    return text == null ? 0 : Long.parseLong(text);
  }
}
