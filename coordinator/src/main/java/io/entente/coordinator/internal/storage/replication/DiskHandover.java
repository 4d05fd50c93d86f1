package io.entente.coordinator.internal.storage.replication;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes the lead from a node that is short of disk to one that has room. One thread calls it. */
final class DiskHandover {
  private static final Logger LOG = LoggerFactory.getLogger(DiskHandover.class);

  /** Members fill their disks together, and each looks at its own once a second. */
  private static final long WAIT_SECONDS = 2;

  /** A node that hovers at its limit would take the lead, and pass it on again. */
  private static final long RECOVERY_SECONDS = 30;

  private final RaftMembership group;
  private final PeerClient peers;
  private long waitingSince = System.nanoTime();
  private long lowAt = waitingSince - SECONDS.toNanos(RECOVERY_SECONDS);

  DiskHandover(RaftMembership group, PeerClient peers) {
    this.group = group;
    this.peers = peers;
  }

  void review(boolean diskLow) {
    long now = System.nanoTime();
    lowAt = diskLow ? now : lowAt;
    group.replica.setRoom(now - lowAt >= SECONDS.toNanos(RECOVERY_SECONDS));
    if (!diskLow || !group.info().isLeader()) {
      waitingSince = now;
    } else if (now - waitingSince > SECONDS.toNanos(WAIT_SECONDS)) {
      waitingSince = now;
      handOver();
    }
  }

  private void handOver() {
    Map<String, String> voters = group.voters();
    for (String id : group.successors()) {
      String address = voters.get(id);
      if (address != null && peers.hasRoom(group.cluster(), id, address)) {
        LOG.warn("the disk is nearly full: handing over to node {}, which has room", id);
        group.transfer(id);
        return;
      }
    }
  }
}
