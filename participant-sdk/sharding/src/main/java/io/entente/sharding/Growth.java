package io.entente.sharding;

/**
 * How the switch of a growth went. An attempt that only completes another's reports zeros.
 *
 * @param rows how many rows have moved, each read as equal in both places
 * @param caughtUp how many of them had changed since the copy
 * @param pauseMillis for how long this attempt kept the databases closed to writes
 */
public record Growth(long rows, long caughtUp, long pauseMillis) {}
