package io.entente.coordinator.internal.server;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.entente.coordinator.internal.api.http.LeaderProxy;
import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.api.http.routes.ClusterRoutes;
import io.entente.coordinator.internal.api.query.ClusterControl;
import io.entente.coordinator.internal.api.rpc.LeaderRedirect;
import io.entente.coordinator.internal.loop.EngineVitals;
import io.entente.coordinator.internal.monitor.AlertRule;
import io.entente.coordinator.internal.monitor.ServerMetrics;
import io.entente.coordinator.internal.settings.MemberSettings;
import io.entente.coordinator.internal.storage.journal.MemberDirectory;
import io.entente.coordinator.internal.storage.journal.RocksStore;
import io.entente.coordinator.internal.storage.replication.ClusterMember;
import io.entente.coordinator.internal.storage.replication.LeaderEpoch;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.netty.channel.Channel;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A server in a cluster. It runs an engine while it leads, and otherwise passes its clients on. */
final class ClusterNode implements NodeRole, ClusterMember.Owner {
  /** How many election timeouts an HTTP request waits for a leader. */
  private static final int PATIENCE = 10;

  private final NodeServices services;
  private final long electionMs;
  private final LeaderProxy proxy;
  private final LeaderRedirect redirect;
  private final CompletableFuture<ClusterRoutes> administration = new CompletableFuture<>();
  private final ClusterMember member;
  private volatile @Nullable RunningEngine coordinator;
  private volatile ClusterMember.@Nullable Leader leader;
  private volatile boolean draining;

  ClusterNode(NodeServices services, MemberSettings membership, int rpcPort, URI http) {
    this.services = services;
    electionMs = membership.raft().electionMs();
    proxy =
        new LeaderProxy(
            services.httpThread(),
            membership.forwarding(),
            services.replies(),
            PATIENCE * electionMs);
    redirect = new LeaderRedirect(services.authenticator(), this::leadersAddress);
    ServerMetrics metrics = services.monitoring().metrics;
    metrics.gauge("cluster.leading", "1 while this node leads", () -> coordinator != null ? 1 : 0);
    metrics.gauge(
        "cluster.leader.known", "1 while this node knows a leader", () -> knowsLeader() ? 1 : 0);
    member =
        new ClusterMember(
            membership.raft(),
            new MemberDirectory(services.settings().data(), services.settings().storeCacheBytes()),
            membership.host() + ":" + rpcPort,
            URI.create(http.getScheme() + "://" + membership.host() + ":" + http.getPort()),
            this);
    administration.complete(new ClusterRoutes(member, services.replies(), services.workers()));
  }

  private @Nullable String leadersAddress() {
    ClusterMember.Leader known = leader;
    return known == null ? null : known.rpc();
  }

  @Override
  public void lead(LeaderEpoch epoch) {
    RunningEngine started =
        new RunningEngine(
            services,
            epoch.store(),
            epoch,
            electionMs,
            cause -> {
              if (epoch.isOver()) {
                epoch.end();
              } else {
                failed(cause);
              }
            });
    List<Route> routes = new ArrayList<>(started.routes);
    routes.addAll(administration.join().ofTheLeader());
    coordinator = started;
    proxy.point(services.router(routes, null), null);
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Nothing follows the close.
  public void deposed(LeaderEpoch epoch) {
    RunningEngine old = requireNonNull(coordinator);
    coordinator = null;
    proxy.point(null, null);
    epoch.end();
    old.close();
    services.loopThread().submit(old.rpc::close);
  }

  @Override
  public void follow(ClusterMember.@Nullable Leader other) {
    leader = other;
    proxy.point(null, other == null ? null : other.http());
  }

  @Override
  public boolean isDiskLow() {
    return services.admission().isDiskLow();
  }

  @Override
  public void notReplicating(@Nullable String summary) {
    services.monitoring().troubles.set(AlertRule.NOT_REPLICATING, summary, true);
  }

  @Override
  public void membersBehind(@Nullable String summary) {
    services.monitoring().troubles.set(AlertRule.MEMBER_BEHIND, summary, false);
  }

  @Override
  public void failed(Throwable cause) {
    services.failure().complete(cause);
  }

  @Override
  public void serve(Channel connection, @Nullable RefusedException refusal) {
    RunningEngine running = coordinator;
    if (running == null) {
      redirect.serve(connection);
    } else {
      running.rpc.serve(connection, refusal);
    }
  }

  @Override
  public List<Route> routes() {
    return administration.join().ofEachNode();
  }

  @Override
  public Route.Handler rest() {
    return proxy;
  }

  @Override
  public @Nullable EngineVitals vitals() {
    RunningEngine running = coordinator;
    return running == null ? null : running.vitals();
  }

  @Override
  public RocksStore store() {
    return member.store();
  }

  @Override
  public boolean knowsLeader() {
    return coordinator != null || leader != null;
  }

  /** Only the leader hears from every member. */
  @Override
  public Map<String, Long> lags() {
    Map<String, Long> lags = new HashMap<>();
    if (coordinator != null) {
      for (ClusterControl.Node node : member.status().nodes()) {
        if (node.lag() != null) {
          lags.put(node.id(), node.lag());
        }
      }
    }
    return lags;
  }

  @Override
  public void checkReady() {
    services.admission().checkReady();
    String obstacle = draining ? "the coordinator is stopping" : member.obstacle();
    if (obstacle != null || !knowsLeader()) {
      throw new RefusedException(
          ErrorCode.UNAVAILABLE, requireNonNullElse(obstacle, "this node knows no leader"));
    }
  }

  /** The next leader repeats the calls in flight, and the requests under way here go on to it. */
  @Override
  public void drain() {
    draining = true;
    member.handOver();
    ShutdownStack.await(services.httpThread(), proxy::isIdle, services.settings().stopGraceMs());
  }

  @Override
  public void close() {
    member.close();
    proxy.close();
  }
}
