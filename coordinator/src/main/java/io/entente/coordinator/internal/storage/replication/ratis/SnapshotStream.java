package io.entente.coordinator.internal.storage.replication.ratis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.entente.protocol.internal.Text;
import java.io.IOException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.ratis.grpc.GrpcTlsConfig;
import org.apache.ratis.grpc.GrpcUtil;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.grpc.RaftServerProtocolServiceGrpc;
import org.apache.ratis.thirdparty.io.grpc.ManagedChannel;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyChannelBuilder;
import org.apache.ratis.thirdparty.io.grpc.stub.StreamObserver;
import org.jspecify.annotations.Nullable;

/** A connection that carries one snapshot to a follower's Ratis. One thread calls it. */
final class SnapshotStream implements AutoCloseable {
  private final ManagedChannel channel;
  private final StreamObserver<InstallSnapshotRequestProto> chunks;
  private final BlockingQueue<InstallSnapshotReplyProto> replies = new LinkedBlockingQueue<>();
  private volatile @Nullable String failure;
  private int unanswered;

  SnapshotStream(String address, @Nullable GrpcTlsConfig tls) {
    NettyChannelBuilder builder =
        NettyChannelBuilder.forTarget(address).proxyDetector(target -> null).disableRetry();
    channel =
        (tls == null
                ? builder.usePlaintext()
                : builder.useTransportSecurity().sslContext(GrpcUtil.buildSslContextForClient(tls)))
            .build();
    chunks = RaftServerProtocolServiceGrpc.newStub(channel).installSnapshot(new Replies());
  }

  /** Never blocks, so the caller must bound what is {@link #unanswered}. */
  void send(InstallSnapshotRequestProto chunk) {
    unanswered++;
    chunks.onNext(chunk);
  }

  int unanswered() {
    return unanswered;
  }

  /** The reply to the oldest chunk that has none, or null if it does not come in time. */
  @Nullable InstallSnapshotReplyProto reply(long waitMs) throws IOException, InterruptedException {
    InstallSnapshotReplyProto reply = replies.poll(waitMs, MILLISECONDS);
    if (reply != null) {
      unanswered--;
    } else if (failure != null) {
      throw new IOException(failure);
    }
    return reply;
  }

  @Override
  public void close() {
    channel.shutdownNow();
  }

  private final class Replies implements StreamObserver<InstallSnapshotReplyProto> {
    @Override
    public void onNext(InstallSnapshotReplyProto reply) {
      replies.add(reply);
    }

    @Override
    public void onError(Throwable cause) {
      failure = Text.cause(cause);
    }

    @Override
    public void onCompleted() {
      failure = "it has closed the connection";
    }
  }
}
