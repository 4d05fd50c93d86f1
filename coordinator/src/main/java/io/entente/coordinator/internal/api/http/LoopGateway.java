package io.entente.coordinator.internal.api.http;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.entente.coordinator.internal.loop.Loop;
import io.entente.coordinator.internal.loop.LoopStateMachine;
import io.entente.coordinator.internal.loop.WatchedHistories;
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

  /** A response to a submission, with the transaction's entries if they need not be read. */
  private record Submitted(Response response, WatchedHistories.@Nullable History history) {}

  /** Gives the response to a request that does not wait, once all that it says is durable. */
  public CompletableFuture<Response> ask(Request request, Principal who) {
    return request(request, who, places);
  }

  /**
   * Gives the response to a request that may wait, when an SDK would get it. The log on disk may
   * then lack the transaction's last records.
   */
  public CompletableFuture<Response> await(
      LongFunction<Request> request, long waitMs, ApiRequest from) {
    return inSlices(slice -> request(request.apply(slice), from.who(), room(slice)), waitMs, from);
  }

  /** Like {@link #await}, but gives the response once the log on disk shows all that it says. */
  public CompletableFuture<Response> poll(
      LongFunction<Request> request, long waitMs, ApiRequest from) {
    return inSlices(
        slice -> askForLog(request.apply(slice), from.who(), room(slice)), waitMs, from);
  }

  /**
   * Submits a plan, and gives its transaction's entries when an SDK would get its response. If they
   * are not in memory, it gives none, once the log on disk has them.
   */
  public CompletableFuture<Optional<WatchedHistories.History>> submit(
      LongFunction<Request.Submit> request, long waitMs, ApiRequest from) {
    return inSlices(
        slice -> submitOnce(request.apply(slice), from.who(), room(slice)), waitMs, from);
  }

  private Semaphore room(long waitMs) {
    return waitMs > 0 ? polls : places;
  }

  /** Waits in slices, and stops if its client leaves. */
  private static <T> CompletableFuture<T> inSlices(
      LongFunction<CompletableFuture<T>> ask, long waitMs, ApiRequest from) {
    long start = System.nanoTime();
    return ask.apply(Math.min(waitMs, SLICE_MS))
        .thenCompose(
            answer -> {
              long tookMs = NANOSECONDS.toMillis(System.nanoTime() - start);
              long leftMs = Math.min(waitMs, MAX_WAIT_MS) - tookMs;
              // An early answer means that the wait is over. After a late one, the next ask shows
              // that at once.
              return waitMs <= SLICE_MS
                      || tookMs < SLICE_MS / 2
                      || leftMs <= 0
                      || !from.connection().isActive()
                  ? CompletableFuture.completedFuture(answer)
                  : inSlices(ask, leftMs, from);
            });
  }

  private CompletableFuture<Response> request(Message message, Principal who, Semaphore room) {
    return this.<Response>onLoop(
            room, answer -> loop.request(message, who, response -> answer.accept(brief(response))))
        .thenApply(LoopGateway::unlessRefused);
  }

  private CompletableFuture<Response> askForLog(Request request, Principal who, Semaphore room) {
    return this.<Response>onLoop(
            room, answer -> loop.request(request, who, response -> whenInLog(response, answer)))
        .thenApply(LoopGateway::unlessRefused);
  }

  private CompletableFuture<Optional<WatchedHistories.History>> submitOnce(
      Request.Submit request, Principal who, Semaphore room) {
    return this.<Submitted>onLoop(room, answer -> submitWatched(request, who, answer))
        .thenApply(
            submitted -> {
              unlessRefused(submitted.response);
              return Optional.ofNullable(submitted.history);
            });
  }

  private void submitWatched(Request.Submit request, Principal who, Consumer<Submitted> answer) {
    WatchedHistories.Watch watch = loop.histories().watch(request.plan().xid());
    loop.request(
        request,
        who,
        response -> {
          WatchedHistories.History history = watch.end(response);
          if (history == null) {
            whenInLog(response, brief -> answer.accept(new Submitted(brief, null)));
          } else {
            answer.accept(new Submitted(response, history));
          }
        });
  }

  private void whenInLog(Response response, Consumer<Response> answer) {
    Response brief = brief(response);
    if (response instanceof Response.Refusal) {
      answer.accept(brief);
    } else {
      loop.whenDurable(() -> answer.accept(brief));
    }
  }

  /** Routes read results from the log, within their own memory. */
  private static Response brief(Response response) {
    return response instanceof Response.State state ? state.withoutResults() : response;
  }

  private static Response unlessRefused(Response response) {
    if (response instanceof Response.Refusal refusal) {
      throw new RefusedException(refusal.code(), refusal.detail());
    }
    return response;
  }

  /** Gives the response to a message that records nothing, and may take long. */
  public CompletableFuture<Response> send(Message message, Principal who) {
    return request(message, who, polls);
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

  /** Like {@link #inspect}, with no wait for the disk. It can choose a request, but no answer. */
  public <T> CompletableFuture<Optional<T>> peek(
      String xid, Function<TransactionState, @Nullable T> part) {
    return onLoop(places, answer -> loop.peek(xid, part, answer));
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
