package io.entente.spring.internal.propagation;

import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.Scannable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoOperator;
import reactor.util.context.Context;

/** Has each Reactor chain keep the transaction of the thread that subscribes to it. */
public final class ReactorHooks implements AutoCloseable {
  private final TransactionAccessor accessor;

  private ReactorHooks(TransactionAccessor accessor) {
    this.accessor = accessor;
  }

  public static ReactorHooks install(TransactionAccessor accessor) {
    ReactorHooks hooks = new ReactorHooks(accessor);
    Hooks.enableAutomaticContextPropagation();
    Hooks.onLastOperator(accessor.key(), hooks::capture);
    return hooks;
  }

  /** Reactor captures a thread's context by itself for block, but not for toFuture or subscribe. */
  private Publisher<Object> capture(Publisher<Object> chain) {
    TransactionAccessor.Captured captured = accessor.getValue();
    if (captured == null) {
      return chain;
    }
    if (chain instanceof Flux<Object> flux) {
      return flux.contextWrite(
          all -> all.hasKey(accessor.key()) ? all : all.put(accessor.key(), captured));
    }
    return chain instanceof Mono<Object> mono ? new Carrying(mono.hide(), captured) : chain;
  }

  /** Reactor's own operators would take the transaction away again before the last subscriber. */
  private final class Carrying extends MonoOperator<Object, Object> {
    private final TransactionAccessor.Captured captured;

    Carrying(Mono<Object> chain, TransactionAccessor.Captured captured) {
      super(chain);
      this.captured = captured;
    }

    @Override
    public void subscribe(CoreSubscriber<? super Object> last) {
      source.subscribe(
          last.currentContext().hasKey(accessor.key()) ? last : new Inside(last, captured));
    }

    /** Reactor does the same after any operator that does not pass for one of its own. */
    @Override
    @SuppressWarnings("rawtypes")
    public @Nullable Object scanUnsafe(Attr key) {
      return Scannable.from(source).scanUnsafe(key);
    }
  }

  @Override
  public void close() {
    Hooks.resetOnLastOperator(accessor.key());
  }

  /** Gives the chain the transaction, and its subscriber too, which may complete a future. */
  private final class Inside implements CoreSubscriber<Object> {
    private final CoreSubscriber<Object> last;
    private final TransactionAccessor.Captured captured;
    private final Context context;

    Inside(CoreSubscriber<Object> last, TransactionAccessor.Captured captured) {
      this.last = last;
      this.captured = captured;
      context = last.currentContext().put(accessor.key(), captured);
    }

    @Override
    public Context currentContext() {
      return context;
    }

    @Override
    public void onSubscribe(Subscription subscription) {
      last.onSubscribe(subscription);
    }

    @Override
    public void onNext(Object value) {
      signal(() -> last.onNext(value));
    }

    @Override
    public void onError(Throwable error) {
      signal(() -> last.onError(error));
    }

    @Override
    public void onComplete() {
      signal(last::onComplete);
    }

    private void signal(Runnable signal) {
      TransactionAccessor.Captured before = accessor.getValue();
      accessor.setValue(captured);
      try {
        signal.run();
      } finally {
        if (before == null) {
          accessor.setValue();
        } else {
          accessor.setValue(before);
        }
      }
    }
  }
}
