package io.entente.coordinator.internal.loop;

import java.util.function.LongPredicate;

/**
 * The memory that a loop may use beside its open transactions.
 *
 * @param backlogBytes with more waiting for the disk, requests are turned away unread
 * @param batchBytes a batch ends once it has so many, since it is copied on its way to the disks
 * @param smallCallBytes a call to an SDK with more waits until there is room for it
 * @param forCall says whether there is room for a call of a size now
 */
public record MemoryLimits(
    long backlogBytes, long batchBytes, long smallCallBytes, LongPredicate forCall) {
  public static MemoryLimits of(long backlogBytes, LongPredicate forCall) {
    return new MemoryLimits(backlogBytes, 2 << 20, 64 << 10, forCall);
  }
}
