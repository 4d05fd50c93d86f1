package io.entente.coordinator.internal.dtm;

import static java.util.Objects.requireNonNullElse;

import io.entente.coordinator.internal.document.Fields;
import io.entente.coordinator.internal.engine.Transaction;
import io.entente.coordinator.internal.http.Exchange;
import io.entente.coordinator.internal.http.QueryParameters;
import io.entente.coordinator.internal.query.Period;
import io.entente.coordinator.internal.query.Queries;
import io.entente.coordinator.internal.query.Search;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** DTM's {@code query} and {@code all}, over the transactions that came through its protocol. */
final class DtmQueries {
  private static final int USUAL_LIMIT = 100;

  private final DtmViews views = new DtmViews();
  private final Queries log;
  private final Executor workers;

  DtmQueries(Queries log, Executor workers) {
    this.log = log;
    this.workers = workers;
  }

  CompletableFuture<?> one(Exchange request) {
    String gid = Fields.required("gid", request.query().one("gid"));
    return CompletableFuture.supplyAsync(
        () ->
            request
                .view(log)
                .find(gid)
                .filter(DtmQueries::isDtm)
                .map(views::whole)
                .orElse(new DtmViews.Found(null, List.of())),
        workers);
  }

  CompletableFuture<?> all(Exchange request) {
    QueryParameters query = request.query();
    String gid = query.one("gid");
    String status =
        choice(query, "status", "prepared", "submitted", "aborting", "succeed", "failed");
    String type = choice(query, "transType", "saga", "tcc", "msg", "xa", "workflow");
    long from = time(query, "createTimeStart", 0);
    long to = time(query, "createTimeEnd", Long.MAX_VALUE);
    Predicate<Transaction> wanted =
        transaction ->
            isDtm(transaction)
                && transaction.createdAt() >= from
                && transaction.createdAt() <= to
                && (status == null || status.equals(DtmViews.status(transaction)))
                && (type == null || type.equals(DtmDialect.type(transaction.plan().mode())));
    boolean open = status != null && !status.equals("succeed") && !status.equals("failed");
    Search search =
        new Search(
            null,
            open,
            false,
            false,
            Map.of(),
            null,
            new Period(from, Period.ALWAYS.untilMs()),
            query.number("limit", USUAL_LIMIT),
            query.one("position"));
    return CompletableFuture.supplyAsync(
        () -> {
          Queries visible = request.view(log);
          List<DtmViews.Global> found = new ArrayList<>();
          String next = null;
          if (gid == null) {
            next =
                visible.scan(
                    search, wanted, transaction -> found.add(DtmViews.global(transaction)));
          } else {
            visible.find(gid).filter(wanted).map(DtmViews::global).ifPresent(found::add);
          }
          return Map.of("transactions", found, "next_position", requireNonNullElse(next, ""));
        },
        workers);
  }

  private static boolean isDtm(Transaction transaction) {
    return DtmDialect.NAME.equals(transaction.plan().dialect());
  }

  private static @Nullable String choice(QueryParameters query, String name, String... choices) {
    return query.one(name) == null ? null : Fields.choice(name, query.one(name), choices);
  }

  private static long time(QueryParameters query, String name, long otherwise) {
    String given = query.one(name);
    return given == null ? otherwise : Fields.convert(name, () -> Long.parseLong(given));
  }
}
