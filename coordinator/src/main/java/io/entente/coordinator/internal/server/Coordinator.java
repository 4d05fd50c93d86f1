package io.entente.coordinator.internal.server;

import static java.util.Objects.requireNonNullElseGet;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.entente.coordinator.internal.dtm.DtmDialect;
import io.entente.coordinator.internal.dtm.DtmRoutes;
import io.entente.coordinator.internal.http.Acts;
import io.entente.coordinator.internal.http.CallRoutes;
import io.entente.coordinator.internal.http.Gateway;
import io.entente.coordinator.internal.http.JobRoutes;
import io.entente.coordinator.internal.http.LineRoutes;
import io.entente.coordinator.internal.http.LockRoutes;
import io.entente.coordinator.internal.http.LogRoutes;
import io.entente.coordinator.internal.http.Replies;
import io.entente.coordinator.internal.http.Route;
import io.entente.coordinator.internal.http.SequenceRoutes;
import io.entente.coordinator.internal.http.TransactionRoutes;
import io.entente.coordinator.internal.http.VersionRoutes;
import io.entente.coordinator.internal.journal.CoordinatorId;
import io.entente.coordinator.internal.journal.Journal;
import io.entente.coordinator.internal.journal.LogReader;
import io.entente.coordinator.internal.journal.RocksJournal;
import io.entente.coordinator.internal.journal.Sink;
import io.entente.coordinator.internal.journal.Store;
import io.entente.coordinator.internal.loop.Loop;
import io.entente.coordinator.internal.loop.Vitals;
import io.entente.coordinator.internal.monitor.Shield;
import io.entente.coordinator.internal.outbound.AllowList;
import io.entente.coordinator.internal.outbound.HttpCaller;
import io.entente.coordinator.internal.query.Queries;
import io.entente.coordinator.internal.query.Versions;
import io.entente.coordinator.internal.query.Views;
import io.entente.coordinator.internal.rpc.RpcEndpoint;
import io.entente.protocol.internal.Pem;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Response;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One engine on a store, with its ways in and out. A single node has one, and a member one in each
 * epoch.
 */
final class Coordinator implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Coordinator.class);
  private static final long TICK_MS = 10;

  final RpcEndpoint rpc;
  final List<Route> routes = new ArrayList<>();
  private final Stops stops = new Stops();
  private final Commons commons;
  private final LoopHost host;
  private final Loop loop;

  /** Recovers. After it has told {@code failure} of a cause, it acknowledges nothing more. */
  Coordinator(Commons commons, Store store, Sink sink, long leaseMs, Consumer<Throwable> failure) {
    this.commons = commons;
    Settings settings = commons.settings();
    host = new LoopHost(commons, failure);
    stops.add(host::end);
    try {
      String id = commons.temporary() ? null : CoordinatorId.readOrCreate(store, sink);
      if (id != null) {
        LOG.info("this coordinator's id is {}", id);
      }
      History history = new History(commons, store, sink, host::failed);
      stops.add(history::close);
      RocksJournal journal = new RocksJournal(store, sink, leaseMs, host);
      stops.add(journal::close);
      loop = startLoop(journal);
      rpc =
          new RpcEndpoint(
              loop,
              commons.observatory().intake::offer,
              commons.gatekeeper(),
              new Response.Welcome(
                  Message.VERSION, settings.heartbeatMs(), settings.terms().limits(), id),
              commons.budget(),
              settings.http().slowMs());
      stops.add(() -> commons.loopThread().submit(loop::halt).awaitUninterruptibly());
      history.start();
      OverloadWatch overload = new OverloadWatch(commons, loop);
      stops.add(overload::close);
      addRoutes(store);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  private Loop startLoop(Journal journal) {
    Settings settings = commons.settings();
    Exposure exposure = settings.exposure();
    CompletableFuture<Loop> made = new CompletableFuture<>();
    HttpCaller web =
        new HttpCaller(
            new HttpCaller.Terms(
                new AllowList(exposure.allowedUrls(), commons.ownPorts()),
                () -> requireNonNullElseGet(exposure.calls(), () -> Pem.context(null, null, null)),
                exposure.signingKeys(),
                Map.of(DtmDialect.NAME, new DtmDialect()),
                settings.terms().limits().payloadBytes(),
                commons.budget().results),
            commons.loopThread(),
            made::join);
    stops.add(web::close);
    Loop recovered =
        new Loop(
            settings.terms(),
            journal,
            host,
            new Shield(commons.observatory().telemetry),
            web,
            commons.admission(),
            new SplittableRandom());
    made.complete(recovered);
    LOG.info("opened {} with {} open transactions", settings.data(), recovered.load().open());
    recovered
        .invalid()
        .forEach(
            (what, why) ->
                LOG.error(
                    "not in force: {} no longer validates: {}",
                    Text.printable(what),
                    Text.printable(why)));
    Future<?> ticks =
        commons.loopThread().scheduleWithFixedDelay(recovered::tick, 0, TICK_MS, MILLISECONDS);
    stops.add(() -> ticks.cancel(false));
    return recovered;
  }

  private void addRoutes(Store store) {
    Queries queries =
        new Queries(
            store,
            () -> host.<Boolean>ask(answer -> loop.whenDurable(() -> answer.accept(true))),
            () -> host.read(loop::resources));
    Settings settings = commons.settings();
    Gateway gateway =
        new Gateway(
            loop,
            commons.loopThread(),
            commons.httpThread(),
            4 * settings.exposure().maxConnections());
    Replies replies = commons.replies();
    Acts acts = new Acts(gateway, queries, replies, commons.workers());
    routes.addAll(
        new TransactionRoutes(gateway, queries, acts, replies, settings.terms().limits()).routes());
    routes.addAll(acts.routes());
    routes.addAll(new CallRoutes(gateway, replies).routes());
    routes.addAll(
        new VersionRoutes(
                gateway,
                queries::refresh,
                new Versions(new LogReader(store)),
                replies,
                commons.workers())
            .routes());
    routes.addAll(
        new JobRoutes(gateway, new LogReader(store), replies, commons.workers()).routes());
    routes.addAll(new LockRoutes(gateway, replies).routes());
    routes.addAll(new SequenceRoutes(gateway, queries, replies).routes());
    routes.addAll(new LogRoutes(queries, store, replies, commons.workers()).routes());
    routes.addAll(new LineRoutes(commons.observatory().lines, replies, commons.workers()).routes());
    routes.addAll(commons.watchRoutes().ofTheLeader(this::vitals));
    routes.addAll(new DtmRoutes(gateway, queries, commons.workers(), Views.mapper()).routes());
  }

  Vitals vitals() {
    return host.read(loop::vitals);
  }

  /** Waits until stopping would interrupt no call and lose no record, or for the grace. */
  void awaitQuiet() {
    Stops.await(
        commons.loopThread(),
        () -> loop.isQuiet() || commons.failure().isDone(),
        commons.settings().stopGraceMs());
  }

  @Override
  public void close() {
    stops.close();
  }
}
