package io.entente.coordinator.internal.storage.replication.ratis;

import io.entente.protocol.internal.Text;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.server.RaftServer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ratis waits for its own threads with no limit as it closes. What it has promised is on disk, so a
 * stop need not.
 */
public final class BoundedClose {
  private static final Logger LOG = LoggerFactory.getLogger(BoundedClose.class);

  private BoundedClose() {}

  /**
   * Ratis 3.3 holds its log's lock while it waits for the thread that trims the log's cache, and a
   * new term may just have sent that thread for the lock. An interrupt ends the deadlock, but
   * reaches it only if the group is closed here, and not by the server in a pool of its own.
   */
  public static void server(RaftServer raft, long patienceMs) {
    for (RaftGroupId group : raft.getGroupIds()) {
      of(() -> raft.getDivision(group).close(), patienceMs);
    }
    of(raft, patienceMs);
  }

  /**
   * Interrupts a close that takes longer than this, and leaves one that takes twice as long behind.
   */
  static void of(Closeable raft, long patienceMs) {
    Thread closing =
        new Thread(
            () -> {
              try {
                raft.close();
              } catch (IOException e) {
                LOG.warn("Raft did not stop cleanly: {}", Text.cause(e));
              }
            },
            "entente-raft-close");
    closing.setDaemon(true);
    closing.start();
    try {
      closing.join(patienceMs);
      if (closing.isAlive()) {
        LOG.warn(
            "Raft is slow to stop, and is interrupted at {}", List.of(closing.getStackTrace()));
        closing.interrupt();
        closing.join(patienceMs);
      }
    } catch (InterruptedException e) {
      closing.interrupt();
      Thread.currentThread().interrupt();
    }
  }
}
