package io.entente.storetest;

import io.entente.sdk.Barrier;
import java.io.Closeable;
import java.sql.SQLException;
import java.util.List;

/** An empty store for one test, with a list of notes that stands for a service's own data. */
public interface StoreUnderTest extends Closeable {
  /** Returns a new barrier on this store, as another instance of the service would make one. */
  Barrier barrier();

  /**
   * Adds a note to the list, as a handler would.
   *
   * @param local the store's local transaction, which the note must be part of
   */
  void write(Object local, String note) throws Exception;

  /** Returns the notes that have been committed, in any order. A note may occur more than once. */
  List<String> effects() throws Exception;

  /** Runs a command that the store gave for rebinding, as an operator would. */
  void administer(String command) throws Exception;

  /** Returns whether this is how the store fails a transaction that lost a race for a row. */
  default boolean isConflict(Exception failure) {
    return failure instanceof SQLException;
  }
}
