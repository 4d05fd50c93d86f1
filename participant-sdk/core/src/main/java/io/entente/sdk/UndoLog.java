package io.entente.sdk;

/**
 * Lets a rollback undo ordinary SQL. Get one from {@code JdbcUndoLog}, and give it to {@link
 * Entente#dataSource}; this interface is not for users to implement.
 */
public interface UndoLog {}
