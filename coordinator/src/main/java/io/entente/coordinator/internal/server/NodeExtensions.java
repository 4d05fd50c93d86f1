package io.entente.coordinator.internal.server;

import io.entente.coordinator.internal.api.http.ReplyWriter;
import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.api.http.Unrepeatable;
import io.entente.coordinator.internal.api.http.routes.ActRoutes;
import io.entente.coordinator.internal.api.rpc.NoticeHandler;
import io.entente.coordinator.internal.dispatch.http.HttpDialect;
import io.entente.coordinator.internal.features.Feature;
import io.entente.coordinator.internal.features.NodeContext;
import io.entente.coordinator.internal.monitor.NodeReading;
import io.entente.coordinator.internal.monitor.NodeTroubles;
import io.entente.coordinator.internal.monitor.ServerMetrics;
import io.entente.coordinator.internal.settings.ServerSettings;
import io.entente.coordinator.internal.transaction.state.DurableState;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Response;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * What the features have added to one server. It does not change once the server has started them.
 */
final class NodeExtensions {
  final List<Route> nodeRoutes = new ArrayList<>();
  final List<Route> leaderRoutes = new ArrayList<>();
  final Map<Class<? extends Message>, NoticeHandler> notices = new HashMap<>();
  final List<BiConsumer<NodeReading, Supplier<DurableState>>> readers = new ArrayList<>();
  final Map<String, Unrepeatable> unrepeatable =
      new HashMap<>(Map.of(ActRoutes.BY_CONDITIONS, Unrepeatable.ORDER));
  final Map<String, HttpDialect> dialects = new HashMap<>();

  void start(NodeServices node, URI httpAddress, ShutdownStack stops) {
    for (Feature feature : Features.all()) {
      unrepeatable.putAll(feature.unrepeatable());
      dialects.putAll(feature.dialects());
      feature.start(new Context(node, httpAddress, stops));
    }
  }

  private record Context(NodeServices node, URI httpAddress, ShutdownStack stops)
      implements NodeContext {
    @Override
    public ServerSettings settings() {
      return node.settings();
    }

    @Override
    public LongSupplier clock() {
      return node.clock();
    }

    @Override
    public ServerMetrics metrics() {
      return node.monitoring().metrics;
    }

    @Override
    public NodeTroubles troubles() {
      return node.monitoring().troubles;
    }

    @Override
    public ReplyWriter replies() {
      return node.replies();
    }

    @Override
    public Executor workers() {
      return node.workers();
    }

    @Override
    public boolean isDiskLow() {
      return node.admission().isDiskLow();
    }

    @Override
    public Executor newThread(String name) {
      return stops.own(Executors.newSingleThreadExecutor(new DefaultThreadFactory(name)));
    }

    @Override
    public void onStop(Runnable stop) {
      stops.add(stop);
    }

    @Override
    public void addNodeRoutes(List<Route> routes) {
      node.extensions().nodeRoutes.addAll(routes);
    }

    @Override
    public void addLeaderRoutes(List<Route> routes) {
      node.extensions().leaderRoutes.addAll(routes);
    }

    @Override
    public void onNotice(Class<? extends Message> type, NoticeHandler handler) {
      node.extensions().notices.put(type, handler);
    }

    @Override
    public void countResponses(Class<? extends Message> type, Consumer<Response> counter) {
      node.monitoring().telemetry.countResponses(type, counter);
    }

    @Override
    public void followLoop(String gauge, String help) {
      node.monitoring().exporter.followLoop(gauge, help);
    }

    @Override
    public void onReading(BiConsumer<NodeReading, Supplier<DurableState>> listener) {
      node.extensions().readers.add(listener);
    }
  }
}
