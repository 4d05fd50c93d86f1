package io.entente.coordinator.internal.storage.replication.ratis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.raftlog.RaftLogBase;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.util.AutoCloseableLock;
import org.apache.ratis.util.AwaitToRun;
import org.apache.ratis.util.SizeInBytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BoundedCloseTest {
  private static final RaftGroupId GROUP = RaftGroupId.valueOf(new UUID(1, 1));

  @Test
  void aCloseThatHangsIsInterruptedAndThenLeftBehind() {
    CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
    CompletableFuture<Boolean> released = new CompletableFuture<>();
    BoundedClose.of(
        () -> {
          try {
            new CountDownLatch(1).await();
          } catch (InterruptedException e) {
            interrupted.complete(true);
            released.join();
          }
        },
        50);
    assertThat(interrupted).succeedsWithin(Duration.ofMinutes(1));
    released.complete(true);
  }

  @Test
  void aLogThatDeadlocksWithItsCacheStillGivesUpItsDirectory(@TempDir Path folder)
      throws Exception {
    RaftServer raft = start(folder);
    RaftLogBase log = (RaftLogBase) raft.getDivision(GROUP).getRaftLog();
    await().until(() -> raft.getDivision(GROUP).getInfo().isLeaderReady());
    ReentrantReadWriteLock lock = (ReentrantReadWriteLock) field(RaftLogBase.class, "lock", log);
    AwaitToRun trimmer = (AwaitToRun) field(log.getClass(), "cacheEviction", log);

    CompletableFuture<Void> closed;
    try (AutoCloseableLock held = log.readLock()) {
      // The lock is fair, so the close gets it first and the trimmer waits behind it.
      closed = CompletableFuture.runAsync(() -> BoundedClose.server(raft, 2000));
      await().until(() -> lock.getQueueLength() == 1);
      trimmer.signal();
      await().until(() -> lock.getQueueLength() == 2);
    }
    closed.join();

    assertThatCode(() -> start(folder).close()).doesNotThrowAnyException();
  }

  /** A group of one, whose cache is always over its limit. */
  private static RaftServer start(Path folder) throws IOException {
    RaftProperties properties = new RaftProperties();
    RaftServerConfigKeys.setStorageDir(properties, List.of(folder.toFile()));
    RaftServerConfigKeys.Log.setSegmentCacheSizeMax(properties, SizeInBytes.valueOf(1));
    GrpcConfigKeys.Server.setHost(properties, "127.0.0.1");
    RaftPeer peer = RaftOptions.peer("a", "127.0.0.1:0");
    RaftServer raft =
        RaftServer.newBuilder()
            .setServerId(peer.getId())
            .setGroup(RaftGroup.valueOf(GROUP, peer))
            .setProperties(properties)
            .setOption(RaftStorage.StartupOption.RECOVER)
            .setStateMachine(new BaseStateMachine())
            .build();
    raft.start();
    return raft;
  }

  private static Object field(Class<?> type, String name, Object of)
      throws ReflectiveOperationException {
    Field field = type.getDeclaredField(name);
    field.setAccessible(true);
    return field.get(of);
  }
}
