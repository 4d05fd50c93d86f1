package io.entente.coordinator.internal.features;

import io.entente.coordinator.internal.api.http.ReplyWriter;
import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.api.rpc.NoticeHandler;
import io.entente.coordinator.internal.loop.LoopStateMachine;
import io.entente.coordinator.internal.monitor.NodeReading;
import io.entente.coordinator.internal.monitor.NodeTroubles;
import io.entente.coordinator.internal.monitor.ServerMetrics;
import io.entente.coordinator.internal.settings.ServerSettings;
import io.entente.coordinator.internal.transaction.state.DurableState;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Response;
import java.net.URI;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** What a feature may use of a server, and what it may add to it, while that starts. */
public interface NodeContext {
  ServerSettings settings();

  /** Epoch milliseconds that never go back. */
  LongSupplier clock();

  ServerMetrics metrics();

  NodeTroubles troubles();

  ReplyWriter replies();

  /** The threads on which routes may block. */
  Executor workers();

  URI httpAddress();

  boolean isDiskLow();

  /** A thread that ends with the server. */
  Executor newThread(String name);

  /** What is added last runs first. */
  void onStop(Runnable stop);

  /** Adds routes that each node answers for itself. */
  void addNodeRoutes(List<Route> routes);

  /** Adds routes that the node which runs the engine answers. */
  void addLeaderRoutes(List<Route> routes);

  void onNotice(Class<? extends Message> type, NoticeHandler handler);

  /** Counts the responses to a type of message, on the loop's thread, unless metrics are off. */
  void countResponses(Class<? extends Message> type, Consumer<Response> counter);

  /** Puts one of {@link LoopStateMachine#gauges} among the metrics. */
  void followLoop(String gauge, String help);

  /**
   * Gives one thread a reading each second, with this node's copy of the journal. That may be
   * behind, and is UNAVAILABLE while there is none.
   */
  void onReading(BiConsumer<NodeReading, Supplier<DurableState>> listener);
}
