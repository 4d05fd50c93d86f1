package io.entente.sdk.store;

import org.jspecify.annotations.Nullable;

/**
 * A store that can commit a barrier's row together with a handler's writes. {@code Barrier.on}
 * makes a barrier of it, and decides what each row holds. Many threads call it at once.
 */
public interface TransactionalStore {
  /**
   * Prepares the store, and throws if it could lose a commit that it has confirmed.
   *
   * @return an id that is stored with the rows, and so is the same for all who share them
   */
  String open() throws Exception;

  /** Starts a local transaction, which one thread uses and then closes. */
  StoreTransaction begin() throws Exception;

  /**
   * Stores a coordinator's id, unless one is stored already. Of several callers, one wins.
   *
   * @param coordinator the id, or null to store nothing and only look
   * @return the id that is stored now, or null if there is none
   */
  @Nullable String bind(@Nullable String coordinator) throws Exception;

  /**
   * Returns the command with which an operator replaces the stored id. It is shown in an error.
   *
   * @param coordinator the new id, or null for the command that removes the stored one
   */
  String rebindCommand(@Nullable String coordinator);

  /**
   * Commits the horizon, unless the stored one is higher, and only then deletes the rows whose
   * {@link RowKey#began} is below it.
   */
  void purge(long horizon) throws Exception;
}
