package io.entente.coordinator.internal.server;

import io.entente.coordinator.internal.http.Route;
import io.entente.coordinator.internal.loop.Loop;
import io.entente.protocol.internal.RefusedException;
import io.netty.channel.Channel;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a server is behind its two ports: a single node, or a member of a cluster. */
interface Role extends AutoCloseable {
  /** Serves an SDK's connection, on the loop's thread. */
  void serve(Channel connection, @Nullable RefusedException refusal);

  /** The routes beside those that every server has. */
  List<Route> routes();

  /** For the API's requests that no route takes, if they have anywhere to go. */
  Route.@Nullable Handler rest();

  Loop.Load load();

  /** Refuses while it could not take a transaction. */
  void checkReady();

  /** Lets the work under way end or move, within the grace. */
  void drain();

  @Override
  void close();
}
