package io.entente.spring.internal.propagation;

import static java.util.Objects.requireNonNullElse;

import io.entente.sdk.Transaction;
import io.entente.spring.internal.advice.ServedBarrier;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/**
 * Takes a thread's transaction, or the handler that it runs, to one task in another thread. The
 * commit waits until the task has ended or has been dropped.
 */
public final class CarriedTask {
  private final @Nullable Transaction tx;
  private final ServedBarrier.@Nullable Undecided handler;
  private final Runnable release;
  private final AtomicReference<State> state = new AtomicReference<>(State.QUEUED);

  private enum State {
    QUEUED,
    STARTED,
    DROPPED
  }

  /** What a task takes along. */
  public record Source(@Nullable Transaction tx, ServedBarrier.@Nullable Undecided handler) {
    /** Takes this thread's transaction. Gives null if there is nothing to take along. */
    public static @Nullable Source of(@Nullable Transaction tx) {
      ServedBarrier.Undecided handler = ServedBarrier.undecided();
      return tx == null && handler == null ? null : new Source(tx, handler);
    }

    public CarriedTask newTask() {
      return new CarriedTask(tx, handler);
    }
  }

  private CarriedTask(@Nullable Transaction tx, ServedBarrier.@Nullable Undecided handler) {
    this.tx = tx;
    this.handler = handler;
    release = tx == null ? () -> {} : CurrentTransaction.holdCommit(tx);
  }

  /** Runs the task in this thread. Its failure is its caller's business. */
  <T extends @Nullable Object> T call(Callable<T> task) throws Exception {
    if (state.compareAndExchange(State.QUEUED, State.STARTED) == State.DROPPED) {
      throw new CancellationException("the task was cancelled as it started");
    }
    try {
      return tx == null ? ServedBarrier.within(handler, task) : tx.attach(task);
    } finally {
      release.run();
    }
  }

  <T extends @Nullable Object> T callUnchecked(Callable<T> task) {
    return unchecked(() -> call(task));
  }

  static <T extends @Nullable Object> T unchecked(Callable<T> work) {
    try {
      return work.call();
    } catch (Exception e) {
      ReflectionUtils.rethrowRuntimeException(e);
      throw new AssertionError(e);
    }
  }

  /** The task for an executor. Its failure dooms the transaction, since nobody may ask for it. */
  Callable<?> wrap(Callable<?> task) {
    return () -> call(dooming(task));
  }

  public Runnable wrap(Runnable task) {
    return () ->
        callUnchecked(
            dooming(
                () -> {
                  task.run();
                  if (task instanceof FutureTask<?> future) {
                    reportFailure(future);
                  }
                  return true;
                }));
  }

  private <T extends @Nullable Object> Callable<T> dooming(Callable<T> task) {
    return () -> {
      try {
        return task.call();
      } catch (Exception | Error e) {
        doom(e);
        throw e;
      }
    };
  }

  private void reportFailure(Future<?> future) throws InterruptedException {
    try {
      if (future.isDone() && !future.isCancelled()) {
        future.get();
      }
    } catch (ExecutionException e) {
      doom(requireNonNullElse(e.getCause(), e));
    }
  }

  private void doom(Throwable cause) {
    if (tx != null) {
      tx.setRollbackOnly(cause);
    }
  }

  /**
   * Gives the task to its executor. If that rejects it, or its future is cancelled before it has
   * started, the commit does not wait for it.
   *
   * @param declared the type that the submission returns
   */
  @SuppressWarnings("FutureReturnValueIgnored") // It only listens.
  @Nullable Object submit(Class<?> declared, Callable<@Nullable Object> submission)
      throws Exception {
    Object result;
    try {
      result = submission.call();
    } catch (Exception | Error e) {
      drop();
      throw e;
    }
    if (result instanceof CompletableFuture<?> future) {
      future.whenComplete((value, error) -> drop());
      return declared.isAssignableFrom(CompletableFuture.class) ? completingInside(future) : future;
    } else if (declared == Future.class && result instanceof Future<?> future) {
      return new Cancellable<>(future, this::drop);
    }
    return result;
  }

  /** A future runs its continuations in the thread that completes it, after the task has left. */
  @SuppressWarnings("FutureReturnValueIgnored") // They only listen.
  private CompletableFuture<?> completingInside(CompletableFuture<?> future) {
    CarriedTask continuations = new CarriedTask(tx, handler);
    CompletableFuture<@Nullable Object> copy = new CompletableFuture<>();
    future.whenComplete(
        (value, error) ->
            continuations.callUnchecked(
                () -> error == null ? copy.complete(value) : copy.completeExceptionally(error)));
    copy.whenComplete(
        (value, error) -> {
          if (copy.isCancelled()) {
            future.cancel(true);
          }
        });
    return copy;
  }

  /** Lets the commit go on, unless the task has started. */
  void drop() {
    if (state.compareAndSet(State.QUEUED, State.DROPPED)) {
      release.run();
    }
  }

  private record Cancellable<T>(Future<T> future, Runnable cancelled) implements Future<T> {
    @Override
    public boolean cancel(boolean interrupt) {
      boolean done = future.cancel(interrupt);
      if (done) {
        cancelled.run();
      }
      return done;
    }

    @Override
    public boolean isCancelled() {
      return future.isCancelled();
    }

    @Override
    public boolean isDone() {
      return future.isDone();
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
      return future.get();
    }

    @Override
    public T get(long timeout, TimeUnit unit)
        throws InterruptedException, ExecutionException, TimeoutException {
      return future.get(timeout, unit);
    }
  }
}
