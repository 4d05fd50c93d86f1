package io.entente.benchmark.harness;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** The yardstick: how often one thread can append a small record to a file and sync it. */
public final class DiskSyncProbe {
  private static final int RECORD_BYTES = 256;

  private DiskSyncProbe() {}

  public static double syncsPerSecond(Path folder) throws IOException {
    try (FileChannel file =
        FileChannel.open(
            folder.resolve("probe"),
            StandardOpenOption.CREATE_NEW,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE)) {
      long start = System.nanoTime();
      int syncs = 0;
      for (; System.nanoTime() - start < SECONDS.toNanos(1); syncs++) {
        file.write(ByteBuffer.allocate(RECORD_BYTES));
        file.force(false);
      }
      return syncs * 1e9 / (double) (System.nanoTime() - start);
    }
  }
}
