package io.entente.sdk.store;

/**
 * The key of one branch's row. A store must compare all three parts exactly, letter case included.
 *
 * @param began when the transaction began, in microseconds; it tells two uses of one xid apart
 * @param xid the transaction's id, of at most 255 characters
 * @param branch the branch's name, of at most 255 characters
 */
public record RowKey(long began, String xid, String branch) {}
