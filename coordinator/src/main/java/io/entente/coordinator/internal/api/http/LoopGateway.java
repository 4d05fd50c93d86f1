package io.entente.coordinator.internal.api.http;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.entente.coordinator.internal.loop.Loop;
import io.entente.coordinator.internal.loop.LoopStateMachine;
import io.entente.coordinator.internal.transaction.engine.GlobalLocks;
import io.entente.coordinator.internal.transaction.state.OperatorAct;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.coordinator.internal.transaction.state.TransactionState;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The way from routes to the loop. Its futures complete on the HTTP thread, and fail if refused.
 */
public final class LoopGateway {
  private static final long SLICE_MS = 5000;
  private static final long MAX_WAIT_MS = 300_000;

  private final Loop loop;
  private final Executor loopThread;
  private final Executor httpThread;

  /** A request waits in the engine even after its client has left, so connections are no bound. */
  private final Semaphore polls;

  /** Room for the requests that do not wait, such as operators', which polls cannot take. */
  private final Semaphore places;

  public LoopGateway(Loop loop, Executor loopThread, Executor httpThread, int maxWaiting) {
    this.loop = loop;
    this.loopThread = loopThread;
    this.httpThread = httpThread;
    polls = new Semaphore(maxWaiting);
    places = new Semaphore(maxWaiting);
  }

  /** Gives the response once the log on disk shows all that it says. */
  public CompletableFuture<Response> ask(Request request, Principal who) {
    return ask(request, who, places);
  }

  /**
   * Like {@link #ask}, for a request that waits. It asks in slices, and stops if its client leaves.
   */
  public CompletableFuture<Response> poll(
      LongFunction<Request> request, long waitMs, ApiRequest from) {
    long start = System.nanoTime();
    return ask(request.apply(Math.min(waitMs, SLICE_MS)), from.who(), waitMs > 0 ? polls : places)
        .thenCompose(
            response -> {
              long tookMs = NANOSECONDS.toMillis(System.nanoTime() - start);
              long leftMs = Math.min(waitMs, MAX_WAIT_MS) - tookMs;
              // An early answer means that the wait is over. After a late one, the next ask shows
              // that at once.
              return waitMs <= SLICE_MS
                      || tookMs < SLICE_MS / 2
                      || leftMs <= 0
                      || !from.connection().isActive()
                  ? CompletableFuture.completedFuture(response)
                  : poll(request, leftMs, from);
            });
  }

  private CompletableFuture<Response> ask(Request request, Principal who, Semaphore room) {
    return this.<Response>onLoop(
            room,
            answer ->
                loop.request(
                    request,
                    who,
                    response -> {
                      if (response instanceof Response.Refusal) {
                        answer.accept(response);
                      } else {
                        // Routes read results from the log, within their own memory.
                        Response brief =
                            response instanceof Response.State state
                                ? state.withoutResults()
                                : response;
                        loop.whenDurable(() -> answer.accept(brief));
                      }
                    }))
        .thenApply(LoopGateway::unlessRefused);
  }

  private static Response unlessRefused(Response response) {
    if (response instanceof Response.Refusal refusal) {
      throw new RefusedException(refusal.code(), refusal.detail());
    }
    return response;
  }

  /** Gives the response to a message that records nothing, and may take long. */
  public CompletableFuture<Response> send(Message message, Principal who) {
    return this.<Response>onLoop(polls, answer -> loop.request(message, who, answer))
        .thenApply(LoopGateway::unlessRefused);
  }

  /** Gives the result once it is durable, and fails if the command is refused. */
  public <S extends LoopStateMachine, T> CompletableFuture<T> command(
      Class<S> type, LoopStateMachine.Command<S, T> command) {
    return this.<Supplier<T>>onLoop(places, answer -> loop.command(type, command, answer))
        .thenApply(Supplier::get);
  }

  /** Reads something of a transaction, if there is one. The function runs on the loop's thread. */
  public <T> CompletableFuture<Optional<T>> inspect(
      String xid, Function<TransactionState, @Nullable T> part) {
    return onLoop(places, answer -> loop.inspect(xid, part, answer));
  }

  public CompletableFuture<GlobalLocks.Listing> locks(int limit) {
    return onLoop(places, answer -> loop.locks(limit, answer));
  }

  /** Gives the results once they are durable. */
  public CompletableFuture<List<OperatorAct.Result>> act(List<OperatorAct> acts) {
    return onLoop(places, answer -> loop.act(acts, answer));
  }

  /** Fails if the act is refused. */
  public CompletableFuture<OperatorAct.Result> act(OperatorAct act) {
    return act(List.of(act)).thenApply(LoopGateway::accepted);
  }

  private static OperatorAct.Result accepted(List<OperatorAct.Result> results) {
    OperatorAct.Result result = results.get(0);
    if (result.refusal() != null) {
      throw new RefusedException(result.refusal(), result.detail());
    }
    return result;
  }

  private <T> CompletableFuture<T> onLoop(Semaphore room, Consumer<Consumer<T>> question) {
    if (!room.tryAcquire()) {
      return CompletableFuture.failedFuture(
          new RefusedException(ErrorCode.UNAVAILABLE, "too many requests are waiting"));
    }
    CompletableFuture<T> answer = new CompletableFuture<>();
    loopThread.execute(
        () ->
            question.accept(
                value -> {
                  room.release();
                  // Once the HTTP thread has stopped, this fails the future and not the loop.
                  answer.complete(value);
                }));
    return answer.thenApplyAsync(value -> value, httpThread);
  }
}
