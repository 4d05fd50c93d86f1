package io.entente.coordinator.internal.server;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.coordinator.internal.access.Gatekeeper;
import io.entente.coordinator.internal.http.ConsoleRoutes;
import io.entente.coordinator.internal.http.HttpEndpoint;
import io.entente.coordinator.internal.http.NodeRoutes;
import io.entente.coordinator.internal.http.Replies;
import io.entente.coordinator.internal.http.Route;
import io.entente.coordinator.internal.journal.Store;
import io.entente.coordinator.internal.memory.Budget;
import io.entente.coordinator.internal.monitor.Metrics;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.netty.channel.EventLoop;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.URI;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running coordinator. One process can hold several. */
public final class Server implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Server.class);
  private static final long LAST_ANSWERS_MS = 10;
  private static final int HTTP_WORKERS = 4;
  private static final int HTTP_QUEUE = 256;

  private final CompletableFuture<Throwable> failure = new CompletableFuture<>();
  private final Stops stops = new Stops();
  private final Settings settings;
  private final Port rpc;
  private final Port http;
  private final List<Route> routes = new ArrayList<>();

  /**
   * Opens the data directory, and returns once both ports are served. A single node has recovered
   * by then; a member goes on to find its leader.
   */
  public Server(Settings settings, InstantSource wallClock) {
    this(settings, wallClock, false);
  }

  /** A server whose log will be thrown away. It has no id, so no barrier store is bound to it. */
  public static Server temporary(Settings settings, InstantSource wallClock) {
    return new Server(settings, wallClock, true);
  }

  private Server(Settings settings, InstantSource wallClock, boolean temporary) {
    this.settings = settings;
    try {
      // Loading Micrometer takes as long as opening the journal, so the two overlap.
      CompletableFuture<Metrics> metrics = CompletableFuture.supplyAsync(Metrics::new);
      Exposure exposure = settings.exposure();
      CertificateWatch certificates = new CertificateWatch(settings, wallClock);
      Gatekeeper gatekeeper = new Gatekeeper(exposure.tokens());
      EventLoop loopThread = stops.eventLoop("entente-loop");
      EventLoop httpThread = stops.eventLoop("entente-http");
      rpc = new Port(Setting.PORT.key(), exposure, settings.port(), loopThread);
      stops.add(rpc::close);
      http = new Port(Setting.HTTP_PORT.key(), exposure, settings.httpPort(), httpThread);
      stops.add(http::close);
      Membership cluster = settings.cluster();
      Store store =
          cluster == null ? Store.open(settings.data(), settings.storeCacheBytes()) : null;
      if (store != null) {
        stops.add(store::close);
      }
      Admission admission = new Admission();
      LongSupplier clock = steady(wallClock);
      Observatory observatory = new Observatory(settings, metrics.join(), admission, clock, stops);
      Commons commons =
          new Commons(
              settings,
              temporary,
              gatekeeper,
              loopThread,
              httpThread,
              stops.own(
                  new ThreadPoolExecutor(
                      HTTP_WORKERS,
                      HTTP_WORKERS,
                      0,
                      SECONDS,
                      new ArrayBlockingQueue<>(HTTP_QUEUE),
                      new DefaultThreadFactory("entente-query"))),
              stops.own(
                  Executors.newScheduledThreadPool(
                      3, new DefaultThreadFactory("entente-housekeeping"))),
              observatory,
              admission,
              new Budget(settings.bufferBytes()),
              new Replies(),
              clock,
              ownPorts(),
              failure);
      certificates.start(commons);
      // The answers that the HTTP thread has been handed go out before it stops.
      stops.add(
          () ->
              httpThread.schedule(() -> {}, LAST_ANSWERS_MS, MILLISECONDS).awaitUninterruptibly());
      serve(
          commons,
          cluster == null
              ? new SingleNode(commons, requireNonNull(store), address(), httpAddress())
              : new ClusterNode(commons, cluster, rpc.address().getPort(), httpAddress()));
      if (!exposure.bind().isLoopbackAddress()
          && gatekeeper.hasTokens()
          && exposure.tls() == null) {
        LOG.warn("tokens cross the network in the clear; set tls-cert and tls-key");
      }
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  private void serve(Commons commons, Role role) {
    stops.add(role::close);
    new DiskWatch(commons, role::store).start();
    commons
        .observatory()
        .metrics
        .gauge(
            "buffer.bytes",
            "The memory of requests, responses and calls on their way",
            commons.budget()::used);
    new Lookout(commons, role, httpAddress())
        .start(
            stops.own(
                Executors.newSingleThreadScheduledExecutor(
                    new DefaultThreadFactory("entente-lookout"))));
    routes.addAll(role.routes());
    routes.addAll(commons.watchRoutes().ofEachNode());
    routes.addAll(
        new NodeRoutes(
                commons.replies(),
                commons.workers(),
                who -> commons.observatory().scrape(role, who),
                () -> checkReady(commons, role))
            .routes());
    routes.addAll(new ConsoleRoutes(commons.workers()).routes());
    rpc.open(role::serve);
    http.open(
        new HttpEndpoint(
                commons.router(routes, role.rest()),
                commons.replies(),
                commons.workers(),
                settings.http(),
                commons.budget())
            ::serve);
    stops.add(role::drain);
  }

  private static void checkReady(Commons commons, Role role) {
    role.checkReady();
    String trouble = commons.observatory().troubles.unreadiness();
    if (trouble != null) {
      throw new RefusedException(ErrorCode.UNAVAILABLE, trouble);
    }
  }

  /** The wall clock is read once, so that a step in it fires no timer and expires no history. */
  private static LongSupplier steady(InstantSource wallClock) {
    long startMs = wallClock.millis();
    long startNanos = System.nanoTime();
    return () -> startMs + (System.nanoTime() - startNanos) / 1_000_000;
  }

  private Set<Integer> ownPorts() {
    Set<Integer> ports = new HashSet<>(List.of(rpc.address().getPort(), http.address().getPort()));
    if (settings.cluster() != null) {
      ports.add(settings.cluster().raft().listen().getPort());
    }
    return ports;
  }

  /** Every route of the HTTP port. */
  public List<Route> routes() {
    return List.copyOf(routes);
  }

  /** The port for SDKs, as {@code host:port}. */
  public String address() {
    return NetUtil.toSocketAddressString(rpc.address());
  }

  public URI httpAddress() {
    return URI.create(
        (settings.exposure().tls() == null ? "http://" : "https://")
            + NetUtil.toSocketAddressString(http.address()));
  }

  /**
   * Completes if a write fails or an invariant breaks. Nothing more is acknowledged after that, and
   * the owner must end the server.
   */
  public CompletionStage<Throwable> failure() {
    return failure;
  }

  /** Takes no new transactions, lets the calls in flight end, and stops. Open ones resume later. */
  @Override
  public void close() {
    stops.close();
  }
}
