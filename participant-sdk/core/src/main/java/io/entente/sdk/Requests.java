package io.entente.sdk;

import static java.util.Objects.requireNonNull;

import io.entente.protocol.internal.BranchPlan;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.Plan;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * What one run of a body asks of the coordinator. Each request brings the initiator's plan along
 * until one has been accepted.
 */
final class Requests {
  /** How long the coordinator may hold one request. Between two, its silence can be noticed. */
  private static final long POLL_MS = 5000;

  private final Caller caller;
  private final String xid;

  /** The initiator's plan; null for a service that joined. */
  private final @Nullable Plan plan;

  private final long run;

  /** Its branches and requests, by which the coordinator tells a whole second run from a part. */
  private final Set<String> named = ConcurrentHashMap.newKeySet();

  /** Whether the coordinator has accepted anything from this run. */
  private volatile boolean accepted;

  /** The transaction's identity, once the coordinator has given it. */
  private volatile long began;

  private volatile boolean holdsLocks;

  Requests(Caller caller, String xid, @Nullable Plan plan, long run) {
    this.caller = caller;
    this.xid = xid;
    this.plan = plan == null ? null : plan.ofRun(run);
    this.run = run;
  }

  boolean wasAccepted() {
    return accepted;
  }

  boolean holdsLocks() {
    return holdsLocks;
  }

  /** Counts a name as this run's, although another service may add its branches. */
  void count(String name) {
    named.add(name);
  }

  CompletableFuture<?> begin() {
    return plan == null || accepted
        ? CompletableFuture.completedFuture(xid)
        : ask(new Request.Submit(plan, null, 0), 0);
  }

  /** Adds a coordinator-run branch, and asks until it is done. */
  CompletableFuture<Json> tried(BranchPlan branch) {
    return add(branch, null)
        .thenCompose(
            state -> {
              caller.warnOf(xid, state.trouble());
              return state.result() == null
                  ? tried(branch)
                  : CompletableFuture.completedFuture(state.result());
            });
  }

  CompletableFuture<Response.BranchState> add(BranchPlan branch, @Nullable String store) {
    named.add(branch.name());
    return ask(
            new Request.AddBranch(xid, began, accepted ? null : plan, branch, store, POLL_MS),
            POLL_MS)
        .thenApply(response -> branchState(response, null));
  }

  CompletableFuture<Response.LockState> lock(
      String resource,
      String store,
      List<String> rows,
      long waitMs,
      boolean yields,
      @Nullable BranchPlan branch) {
    if (branch != null) {
      named.add(branch.name());
    }
    return ask(
            new Request.Lock(
                xid, began, accepted ? null : plan, resource, store, rows, waitMs, yields, branch),
            waitMs)
        .thenApply(
            response -> {
              Response.LockState state = (Response.LockState) unlessRolledBack(response, null);
              holdsLocks = holdsLocks || state.obstacle() == null;
              return state;
            });
  }

  CompletableFuture<Response.BranchState> report(
      String branch, Answer answer, @Nullable Throwable thrown) {
    return ask(new Request.Report(xid, began, branch, answer), 0)
        .thenApply(response -> branchState(response, thrown));
  }

  /** The transaction must have begun. */
  CompletableFuture<Outcome> commit() {
    return caller.conclude(
        xid, waitMs -> new Request.Commit(xid, began, waitMs, run, List.copyOf(named)));
  }

  CompletableFuture<Outcome> rollBack(String detail) {
    return begin()
        .thenCompose(
            begun ->
                caller.conclude(
                    xid, waitMs -> new Request.Rollback(xid, began, detail, plan == null, waitMs)));
  }

  /** Ends a transaction that has only taken locks. */
  CompletableFuture<?> releaseLocks() {
    return accepted
        ? caller.link.ask(new Request.Commit(xid, began, 0), 0)
        : CompletableFuture.completedFuture(xid);
  }

  private Response.BranchState branchState(Response response, @Nullable Throwable thrown) {
    return (Response.BranchState) unlessRolledBack(response, thrown);
  }

  private Response unlessRolledBack(Response response, @Nullable Throwable thrown) {
    if (response instanceof Response.State state) {
      throw new RolledBackException(xid, requireNonNull(state.reason()), thrown);
    }
    return response;
  }

  private CompletableFuture<Response> ask(Request request, long waitMs) {
    return caller
        .link
        .ask(request, waitMs)
        .handle(
            (response, error) -> {
              if (error instanceof RefusedException refused) {
                throw Caller.exception(xid, refused);
              }
              began =
                  response instanceof Response.State state
                      ? state.began()
                      : response instanceof Response.LockState locks
                          ? locks.began()
                          : ((Response.BranchState) response).began();
              accepted = true;
              return response;
            });
  }
}
