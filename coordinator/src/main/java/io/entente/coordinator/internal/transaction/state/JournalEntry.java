package io.entente.coordinator.internal.transaction.state;

/**
 * An event and its place in the log.
 *
 * @param sequence its position among its transaction's events, from 0
 * @param replaces the position of an earlier failure that this one makes redundant, or 0
 */
public record JournalEntry(long began, String xid, int sequence, Event event, int replaces) {}
