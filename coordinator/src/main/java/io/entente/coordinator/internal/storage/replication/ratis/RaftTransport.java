package io.entente.coordinator.internal.storage.replication.ratis;

import org.apache.ratis.conf.Parameters;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.grpc.GrpcFactory;
import org.apache.ratis.rpc.RpcFactory;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.leader.LogAppender;

/** Ratis's gRPC transport, with Entente's {@link FollowerAppender}. Ratis loads it by its name. */
public final class RaftTransport implements RpcType {
  @Override
  public String name() {
    return RaftTransport.class.getName();
  }

  @Override
  public RpcFactory newFactory(Parameters parameters) {
    return new GrpcFactory(parameters) {
      @Override
      public LogAppender newLogAppender(
          RaftServer.Division server, LeaderState leader, FollowerInfo follower) {
        FollowerAppender appender =
            new FollowerAppender(server, leader, follower, GrpcConfigKeys.TLS.conf(parameters));
        parameters.getNonNull(FollowerAppenders.KEY, FollowerAppenders.class).add(appender);
        return appender;
      }
    };
  }
}
