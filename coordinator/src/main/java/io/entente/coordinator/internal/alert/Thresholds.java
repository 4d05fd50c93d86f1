package io.entente.coordinator.internal.alert;

import java.util.Set;

/**
 * When each rule holds.
 *
 * @param windowMs over which rollbacks and CPU time are averaged
 * @param graceMs how long a resource or a leader may be missing
 */
public record Thresholds(
    Set<Rule> off,
    long oldAfterMs,
    double rollbackShare,
    double cpuShare,
    long freeDiskBytes,
    long windowMs,
    long graceMs) {}
