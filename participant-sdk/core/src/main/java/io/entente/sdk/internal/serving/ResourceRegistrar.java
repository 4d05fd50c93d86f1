package io.entente.sdk.internal.serving;

import static java.util.Objects.requireNonNull;

import io.entente.protocol.ErrorCode;
import io.entente.protocol.RetryPolicy;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.plan.ResourceKind;
import io.entente.sdk.Action;
import io.entente.sdk.Barrier;
import io.entente.sdk.CallHandler;
import io.entente.sdk.DurableBody;
import io.entente.sdk.EntenteException;
import io.entente.sdk.RangeTask;
import io.entente.sdk.Resource;
import io.entente.sdk.Step;
import io.entente.sdk.Tcc;
import io.entente.sdk.UndoLog;
import io.entente.sdk.internal.barrier.BarrierStore;
import io.entente.sdk.internal.client.Checks;
import io.entente.sdk.internal.client.CoordinatorClient;
import io.entente.sdk.internal.undo.UndoStore;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Opens the stores of what a client serves, and hands each resource to its participant. */
public final class ResourceRegistrar {
  private final String application;
  private final CoordinatorClient caller;
  private final CallRunner participant;
  private final BarrierPurger purger;
  private final List<UndoResource> databases = new CopyOnWriteArrayList<>();
  private volatile boolean closed;

  public ResourceRegistrar(
      String application, CoordinatorClient caller, CallRunner participant, BarrierPurger purger) {
    this.application = application;
    this.caller = caller;
    this.participant = participant;
    this.purger = purger;
  }

  public OutboxSender outbox(String name, Barrier barrier) {
    Checks.checkName("outbox", name);
    if (barrier instanceof NoBarrier) {
      throw new EntenteException(
          ErrorCode.INVALID, "an outbox needs a barrier in the sender's database", null);
    }
    BarrierStore store = store(barrier);
    StoreBinding binding = open(name, store);
    OutboxSender outbox = new OutboxSender(name, binding, store, caller);
    participant.serve(name, outbox::check, binding, ResourceKind.OUTBOX, null);
    purger.add(binding);
    return outbox;
  }

  public <I extends @Nullable Object, R extends @Nullable Object> void offer(
      Resource<I, R> resource, Action<I, R> handler, Barrier barrier, @Nullable RetryPolicy retry) {
    offer(
        resource,
        handler instanceof Step ? ResourceKind.STEP : ResourceKind.ACTION,
        new ActionAsTcc<>(requireNonNull(handler, "handler")),
        barrier,
        retry);
  }

  public <I extends @Nullable Object, R extends @Nullable Object> void offer(
      Resource<I, R> resource,
      ResourceKind kind,
      Tcc<I, R> handler,
      Barrier barrier,
      @Nullable RetryPolicy retry) {
    check(resource, handler);
    BarrierStore store = store(barrier);
    if (handler.allowsGroupCommit() && handler.hasOutsideEffects()) {
      throw new EntenteException(
          ErrorCode.INVALID,
          Text.quote(resource.name())
              + " has outside effects, which a group that is undone would repeat; turn its group commit off",
          null);
    }
    StoreBinding binding = open(resource.name(), store);
    participant.serve(
        resource.name(),
        new BarrierHandler<>(resource, kind, handler, store, caller),
        binding,
        kind,
        retry);
    purger.add(binding);
  }

  public <I extends @Nullable Object, R extends @Nullable Object> void offer(
      Resource<I, R> resource, CallHandler<I, R> service) {
    check(resource, service);
    participant.serve(
        resource.name(),
        new PlainCallRunner<>(resource, service, caller.payloads, caller.link::limits),
        open(resource.name(), new NoBarrier()),
        ResourceKind.SERVICE,
        null);
  }

  public <I extends @Nullable Object, R extends @Nullable Object> void offer(
      Resource<I, R> resource, RangeTask<I, R> task, Barrier barrier) {
    check(resource, task);
    BarrierStore store = store(barrier);
    StoreBinding binding = open(resource.name(), store);
    participant.serve(
        resource.name(),
        new RangeHandler<>(resource, task, store, caller),
        binding,
        ResourceKind.ACTION,
        null);
    purger.add(binding);
  }

  public <I extends @Nullable Object, R extends @Nullable Object> void offer(
      Resource<I, R> resource, DurableBody<I, R> body) {
    check(resource, body);
    participant.serve(
        resource.name(),
        new DurableHandler<>(resource, body, caller),
        open(resource.name(), new NoBarrier()),
        ResourceKind.DURABLE,
        null);
  }

  private void check(Resource<?, ?> resource, Object handler) {
    requireNonNull(handler, "handler");
    if (caller.types.typesOf(resource).urls() != null) {
      throw new EntenteException(
          ErrorCode.INVALID, "a resource with URLs is served over HTTP, and not by a client", null);
    }
    caller.payloads.check(resource);
  }

  private static BarrierStore store(Barrier barrier) {
    if (!(barrier instanceof BarrierStore store)) {
      throw new EntenteException(
          ErrorCode.INVALID,
          "pass a barrier from JdbcBarrier, MongoBarrier, RedisBarrier, Barrier.on or"
              + " Barrier.none",
          null);
    }
    return store;
  }

  private StoreBinding open(String resource, BarrierStore store) {
    if (closed) {
      throw CoordinatorClient.closed();
    }
    StoreBinding binding;
    try {
      binding = new StoreBinding(store.open(), store, caller.link);
    } catch (Exception e) {
      throw new EntenteException(
          ErrorCode.UNAVAILABLE,
          "cannot open the barrier of " + Text.quote(resource) + ": " + Text.cause(e),
          e);
    }
    caller.link.awaitFirstAttempt();
    binding.verify();
    return binding;
  }

  public DataSource dataSource(String name, UndoLog log) {
    Checks.checkName("resource", name);
    if (!(log instanceof UndoStore store)) {
      throw new EntenteException(ErrorCode.INVALID, "give an undo log from JdbcUndoLog", null);
    }
    StoreBinding binding = open(name, store.barrier());
    UndoResource resource = new UndoResource(name, binding, application, store, caller);
    databases.add(resource);
    participant.serve(name, resource, binding, ResourceKind.UNDO, null);
    purger.add(binding);
    return resource.database.dataSource();
  }

  /** Takes no more offers. */
  public void stop() {
    closed = true;
    purger.close();
  }

  /** Comes once no call is running. */
  public void close() {
    databases.forEach(resource -> resource.database.close());
  }
}
