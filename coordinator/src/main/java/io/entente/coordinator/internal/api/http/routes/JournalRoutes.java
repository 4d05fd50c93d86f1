package io.entente.coordinator.internal.api.http.routes;

import io.entente.coordinator.internal.api.http.ApiRequest;
import io.entente.coordinator.internal.api.http.HttpReply;
import io.entente.coordinator.internal.api.http.QueryParameters;
import io.entente.coordinator.internal.api.http.ReplyWriter;
import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.api.query.JournalQueries;
import io.entente.coordinator.internal.api.query.JournalSource;
import io.entente.coordinator.internal.api.query.TimeRange;
import io.entente.coordinator.internal.api.query.TransactionSearch;
import io.entente.coordinator.internal.storage.journal.Backup;
import io.entente.coordinator.internal.storage.journal.RocksStore;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.function.BiFunction;

/** The routes that only look at the log. They run on workers, and may block. */
public final class JournalRoutes {
  static final List<String> CONDITIONS =
      List.of(
          "status",
          "open",
          "stuck",
          "held",
          "label",
          "resource",
          "since",
          "until",
          "limit",
          "after");

  private final JournalQueries log;
  private final RocksStore store;
  private final ReplyWriter replies;
  private final Executor workers;

  /** A backup holds a worker for as long as it takes, and must leave the others free. */
  private final Semaphore backups = new Semaphore(1);

  public JournalRoutes(
      JournalQueries log, RocksStore store, ReplyWriter replies, Executor workers) {
    this.log = log;
    this.store = store;
    this.replies = replies;
    this.workers = workers;
  }

  public List<Route> routes() {
    Principal.Role viewer = Principal.Role.VIEWER;
    return List.of(
        Route.get("/v1/transactions", asking((source, query) -> source.list(search(query))), viewer)
            .taking(CONDITIONS),
        Route.get(
            "/v1/transactions/{xid}/calls",
            request ->
                CompletableFuture.supplyAsync(
                    () -> replies.ok(request.view(log).calls(request.xid())), workers),
            viewer),
        Route.get("/v1/participants", asking((source, query) -> source.participants()), viewer),
        Route.get("/v1/sequences", asking((source, query) -> source.sequences()), viewer),
        Route.get("/v1/log", asking((source, query) -> source.dump(query.one("after"))), viewer)
            .taking(List.of("after")),
        Route.get("/v1/log/verify", asking((source, query) -> verify(source)), viewer),
        Route.get("/v1/backup", this::backup, Principal.Role.OPERATOR));
  }

  private Route.Handler asking(BiFunction<JournalSource, QueryParameters, Object> question) {
    return request ->
        CompletableFuture.supplyAsync(
            () -> replies.ok(question.apply(request.view(log), request.query())), workers);
  }

  /** One at a time, since it reads the largest transactions with no lease. */
  private synchronized Object verify(JournalSource source) {
    return source.verify();
  }

  static TransactionSearch search(QueryParameters given) {
    String status = given.one("status");
    return new TransactionSearch(
        status == null ? null : TransactionSearch.parseStatus(status),
        given.flag("open"),
        given.flag("stuck"),
        given.flag("held"),
        TransactionSearch.parseLabels(given.all("label")),
        given.one("resource"),
        TimeRange.parse(given.one("since"), given.one("until"), Instant.now()),
        given.number("limit", TransactionSearch.DEFAULT_LIMIT),
        given.one("after"));
  }

  private CompletableFuture<HttpReply> backup(ApiRequest request) {
    request.who().require(Principal.Role.OPERATOR, "*");
    return CompletableFuture.completedFuture(
        new HttpReply.Streamed(
            "application/zip",
            out -> {
              if (!backups.tryAcquire()) {
                throw new RefusedException(ErrorCode.CONFLICT, "another backup is under way");
              }
              try {
                log.refresh();
                Backup.write(store, out);
              } finally {
                backups.release();
              }
            }));
  }
}
