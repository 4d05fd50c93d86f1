package io.entente.sdk;

import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.BranchPlan;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.Kind;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.message.Response;
import io.entente.sdk.internal.undo.Enlistment;
import io.entente.sdk.internal.undo.UndoStore;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A database with an undo log, as a resource: its branches join from here, and are settled here.
 */
final class UndoResource implements Responder {
  private final String name;
  private final String store;
  private final String application;
  private final Caller caller;
  final UndoStore.Opened database;

  UndoResource(String name, String store, String application, UndoStore log, Caller caller) {
    this.name = name;
    this.store = store;
    this.application = application;
    this.caller = caller;
    try {
      database = log.open(this::current);
    } catch (Exception e) {
      throw new EntenteException(
          ErrorCode.UNAVAILABLE,
          "cannot open the undo log of " + Text.quote(name) + ": " + Text.cause(e),
          e);
    }
  }

  private @Nullable Enlistment current() {
    Scope scope = caller.threads.current();
    return scope == null ? null : new Member(this, scope);
  }

  @Override
  public Answer handle(Invocation call, Consumer<Throwable> onError) {
    if (call.phase().isForward()) {
      return Responder.misfit(call, Kind.UNDO);
    }
    try {
      return database.settle(call);
    } catch (Throwable e) {
      onError.accept(e);
      return Answer.failed(e.toString());
    }
  }

  private record Member(UndoResource resource, Scope scope) implements Enlistment {
    private static final long LOOK_MS = 100;

    @Override
    public String xid() {
      return scope.xid;
    }

    @Override
    public boolean isUndone() {
      return !scope.onlyLocks;
    }

    @Override
    public boolean holdsLocks() {
      return scope.holdsLocks;
    }

    @Override
    public @Nullable String lock(List<String> rows, long waitMs, BooleanSupplier givesWay) {
      return scope.<@Nullable String>step(
          () -> {
            CompletableFuture<Response.LockState> answer =
                scope.lock(resource.name, resource.store, rows, waitMs);
            while (waitMs > 0 && !endsSoon(answer)) {
              if (givesWay.getAsBoolean()) {
                return "a row is locked, and a transaction that holds locks needs this connection; the pool is too small";
              }
            }
            return scope.await(answer).obstacle();
          });
    }

    /** What it has ended with is left for the next wait to throw, and so is an interrupt. */
    private static boolean endsSoon(CompletableFuture<?> answer) {
      try {
        answer.get(LOOK_MS, TimeUnit.MILLISECONDS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      } catch (ExecutionException | TimeoutException e) {
        return answer.isDone();
      }
      return true;
    }

    @Override
    public void countOpen(int change) {
      scope.openLocally.addAndGet(change);
    }

    /**
     * An initiator numbers its branches, and gives each an input of its own. A second run of its
     * body is then a conflict, where it would otherwise repeat its SQL.
     */
    @Override
    public Joining join() {
      String unique = Long.toHexString(ThreadLocalRandom.current().nextLong());
      String name =
          scope.isInitiator()
              ? "sql:" + scope.sqlBranches.incrementAndGet()
              : "sql:" + unique + "@" + resource.application;
      BranchPlan plan =
          BranchPlan.of(name, resource.name, Json.of('"' + unique + '"'), List.of()).runByCaller();
      return new Joined(scope, name, scope.step(() -> scope.add(plan, resource.store)));
    }
  }

  private record Joined(Scope scope, String name, CompletableFuture<Response.BranchState> added)
      implements Enlistment.Joining {
    @Override
    public long began() {
      return scope.began();
    }

    @Override
    public void await() {
      scope.step(() -> scope.await(added));
    }

    @Override
    public void report(@Nullable Throwable failure) {
      if (failure != null) {
        scope.remember(failure);
      }
      scope.reportAhead(
          name,
          failure == null
              ? Answer.done(null)
              : Answer.failed("its local commit failed: " + failure));
    }
  }
}
