package io.entente.coordinator.internal.server.launch;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.locks.LockSupport;

/**
 * Gives the young generation its full size once the server has work. The launcher starts it small,
 * since even an idle server comes to touch all of it. The serial collector resizes it only in a
 * full collection, so this asks for one, while the heap is still nearly empty.
 */
final class HeapGrowth {
  private static final int BUSY_COLLECTIONS_A_SECOND = 3;

  private HeapGrowth() {}

  /** Does nothing unless the launcher has sized the heap. */
  static void watch() {
    if (Boolean.getBoolean("entente.heap.grows")) {
      Thread watch = new Thread(HeapGrowth::growOnceBusy, "entente-heap");
      watch.setDaemon(true);
      watch.start();
    }
  }

  private static void growOnceBusy() {
    long before;
    do {
      before = collections();
      LockSupport.parkNanos(SECONDS.toNanos(1));
    } while (collections() - before < BUSY_COLLECTIONS_A_SECOND);
    System.gc();
  }

  private static long collections() {
    return ManagementFactory.getGarbageCollectorMXBeans().stream()
        .mapToLong(GarbageCollectorMXBean::getCollectionCount)
        .sum();
  }
}
