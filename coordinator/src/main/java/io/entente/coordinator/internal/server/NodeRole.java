package io.entente.coordinator.internal.server;

import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.loop.EngineVitals;
import io.entente.coordinator.internal.storage.journal.RocksStore;
import io.entente.protocol.internal.RefusedException;
import io.netty.channel.Channel;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a server is behind its two ports: a single node, or a member of a cluster. */
interface NodeRole extends AutoCloseable {
  /** Serves an SDK's connection, on the loop's thread. */
  void serve(Channel connection, @Nullable RefusedException refusal);

  /** The routes beside those that every server has. */
  List<Route> routes();

  /** For the API's requests that no route takes, if they have anywhere to go. */
  Route.@Nullable Handler rest();

  /** Null unless it runs the engine. It waits for the loop's thread. */
  @Nullable EngineVitals vitals();

  /** This node's copy of the log, which may be behind. It is UNAVAILABLE while there is none. */
  RocksStore store();

  boolean knowsLeader();

  /** By member, the Raft entries by which it is behind. */
  Map<String, Long> lags();

  /** Refuses while it could not take a transaction. */
  void checkReady();

  /** Lets the work under way end or move, within the grace. */
  void drain();

  @Override
  void close();
}
