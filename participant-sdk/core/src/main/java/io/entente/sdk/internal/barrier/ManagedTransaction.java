package io.entente.sdk.internal.barrier;

/**
 * A connection is a wrapper for this if a transaction manager also hands out its transaction, so
 * that a barrier cannot see what a handler runs in it.
 */
public interface ManagedTransaction {}
