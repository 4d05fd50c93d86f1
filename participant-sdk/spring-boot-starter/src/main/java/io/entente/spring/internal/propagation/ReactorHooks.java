package io.entente.spring.internal.propagation;

import java.util.function.UnaryOperator;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;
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
    UnaryOperator<Context> add =
        context -> context.hasKey(accessor.key()) ? context : context.put(accessor.key(), captured);
    return chain instanceof Mono<Object> mono
        ? mono.contextWrite(add)
        : chain instanceof Flux<Object> flux ? flux.contextWrite(add) : chain;
  }

  @Override
  public void close() {
    Hooks.resetOnLastOperator(accessor.key());
  }
}
