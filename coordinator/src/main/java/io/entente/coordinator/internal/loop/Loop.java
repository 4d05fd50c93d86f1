package io.entente.coordinator.internal.loop;

import io.entente.coordinator.internal.dispatch.CallObserver;
import io.entente.coordinator.internal.dispatch.Dispatcher;
import io.entente.coordinator.internal.dispatch.Instance;
import io.entente.coordinator.internal.dispatch.LargeCallScheduler;
import io.entente.coordinator.internal.dispatch.ResourceRegistry;
import io.entente.coordinator.internal.dispatch.UrlCaller;
import io.entente.coordinator.internal.storage.journal.Journal;
import io.entente.coordinator.internal.storage.journal.RecordBatch;
import io.entente.coordinator.internal.transaction.engine.Call;
import io.entente.coordinator.internal.transaction.engine.Effect;
import io.entente.coordinator.internal.transaction.engine.Engine;
import io.entente.coordinator.internal.transaction.engine.EngineEnvironment;
import io.entente.coordinator.internal.transaction.engine.EngineSettings;
import io.entente.coordinator.internal.transaction.engine.GlobalLocks;
import io.entente.coordinator.internal.transaction.state.Fact;
import io.entente.coordinator.internal.transaction.state.JournalEntry;
import io.entente.coordinator.internal.transaction.state.OperatorAct;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.coordinator.internal.transaction.state.ResourceBinding;
import io.entente.coordinator.internal.transaction.state.TransactionState;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Response;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The coordinator without its sockets and its disk. Call it only on the thread of its executor.
 * Commands gather their records and effects, and one task at the end of the turn moves them on.
 */
public final class Loop {

  /** Past this, requests are turned away unread. Participants' answers still count. */
  private static final int MAX_UNANSWERED = 100_000;

  /** What the loop needs from its owner. */
  public interface Host extends Executor {
    /** Epoch milliseconds that never go back. */
    long now();

    /** The loop has met a broken invariant, and will do nothing more. */
    void failed(Throwable cause);

    default MemoryLimits memoryLimits() {
      return MemoryLimits.of(48 << 20, bytes -> true);
    }
  }

  /** Is told what the loop does, for metrics, traces and the log. It may not call back. */
  public interface Observer extends CallObserver {
    @Override
    default ObservedAttempt departed(Call call, Invocation invocation, Instance to) {
      return new UnobservedAttempt(invocation);
    }

    /** Sees each batch once it is durable. */
    default void durable(RecordBatch batch) {}

    /** Sees each transaction once its end is durable. */
    default void finished(TransactionState transaction) {}

    default void refused(ErrorCode code) {}

    /** Sees each response, with the type of the message that it answers. */
    default void responded(Class<? extends Message> asked, Response response) {}
  }

  /** How much work the loop holds. */
  public record Load(
      int open,
      long suspended,
      int stuck,
      int callsInFlight,
      long backlogBytes,
      Map<String, Integer> gauges) {}

  private final Host host;
  private final MemoryLimits memory;
  private final Observer observer;

  private final Journal journal;
  private final GroupCommit commit;
  private final ResourceRegistry registry;
  private final Engine engine;
  private final Dispatcher dispatcher;
  private final StateMachines machines;

  private int unanswered;
  private long overloads;
  private boolean turnEnding;
  private boolean halted;

  /** When the latest batch that is durable was appended. */
  private long confirmedAt;

  private boolean callsHeld;

  /**
   * Recovers from the journal. Nothing is sent before the first command or tick.
   *
   * @param admission gives a cause outside the loop to refuse new transactions for, or null
   * @param extensions adds the state machines that run beside the engine
   */
  public Loop(
      EngineSettings settings,
      Journal journal,
      Host host,
      Observer observer,
      UrlCaller urlCaller,
      Supplier<Response.@Nullable Refusal> admission,
      RandomGenerator random,
      Consumer<LoopContext> extensions) {

    this.host = host;
    this.observer = observer;

    this.journal = journal;
    memory = host.memoryLimits();
    commit = new GroupCommit(journal.leaseMs() != Journal.UNLIMITED_LEASE, memory.batchBytes());
    machines = new StateMachines(commit);
    registry = new ResourceRegistry();
    EngineEnvironment environment =
        new LoopEnvironment(machines, urlCaller, registry, this::turnsAway, admission, commit);
    engine = new Engine(settings, journal.state(), environment, commit, random);
    dispatcher =
        new Dispatcher(
            registry,
            engine,
            urlCaller,
            settings,
            this::holdsLease,
            new LargeCallScheduler(memory.smallCallBytes(), memory.forCall()),
            observer,
            random,
            host.now());
    machines.serveEngineRequests(engine::handle);
    extensions.accept(
        new LoopContext(
            settings,
            journal.state(),
            commit,
            engine,
            environment,
            dispatcher,
            admission,
            random,
            host.now(),
            machines));
    engine.recover(host.now());
    machines.all().forEach(machine -> machine.start(host.now()));
  }

  /** Serves a request or a plain call. Exactly one response goes to {@code to}. */
  public void request(Message message, Principal who, Consumer<Response> to) {
    // The message may be large, so a reply that waits keeps only its type.
    Class<? extends Message> type = message.getClass();
    if (unanswered >= MAX_UNANSWERED || commit.backlogBytes() > memory.backlogBytes()) {
      observer.refused(ErrorCode.UNAVAILABLE);
      overloads++;
      Response busy =
          new Response.Refusal(ErrorCode.UNAVAILABLE, "the coordinator is too busy to read it");
      to.accept(busy);
      observer.responded(type, busy);
      return;
    }
    unanswered++;
    Consumer<Response> counted =
        response -> {
          unanswered--;
          if (response instanceof Response.Refusal refusal) {
            observer.refused(refusal.code());
            overloads += refusal.code() == ErrorCode.OVERLOADED ? 1 : 0;
          }
          to.accept(response);
          observer.responded(type, response);
        };
    commit.sealIfFull();
    run(now -> machines.handle(message, who, counted, now));
  }

  /**
   * Runs a command on a state machine. Once that is durable, it gives what returns the result or
   * throws the refusal.
   */
  public <S extends LoopStateMachine, T> void command(
      Class<S> type, LoopStateMachine.Command<S, T> command, Consumer<Supplier<T>> to) {
    answerWhenDurable(now -> outcome(machines.get(type), command, now), to);
  }

  private static <S extends LoopStateMachine, T> Supplier<T> outcome(
      S machine, LoopStateMachine.Command<S, T> command, long now) {
    try {
      T result = command.apply(machine, now);
      return () -> result;
    } catch (RefusedException e) {
      return () -> {
        throw e;
      };
    }
  }

  public void progressed(Instance instance, Message.Progress news) {
    run(now -> dispatcher.progressed(instance, news, now));
  }

  public void announce(Instance instance, Message.Announce offer, Consumer<Response> to) {
    String resource = offer.resource();
    Consumer<Response> activating =
        response -> {
          to.accept(response);
          if (response instanceof Response.Ok) {
            dispatcher.activate(instance, resource, host.now());
          }
        };
    run(
        now -> {
          if (engine.bind(
              new ResourceBinding(resource, offer.store(), offer.kind(), offer.retry()),
              registry.hasInstances(resource),
              activating,
              now)) {
            dispatcher.register(instance, offer);
          }
        });
  }

  /** Carries out operators' acts, and gives their results once they are durable. */
  public void act(List<OperatorAct> acts, Consumer<List<OperatorAct.Result>> to) {
    answerWhenDurable(now -> acts.stream().map(act -> engine.act(act, now)).toList(), to);
  }

  public void answered(Instance instance, long id, Answer answer) {
    commit.sealIfFull();
    run(now -> dispatcher.answered(instance, id, answer, now));
  }

  /** Takes the end of an attempt at a URL. */
  public void ended(long id, Answer answer, UrlCaller.Delivery delivery) {
    commit.sealIfFull();
    run(now -> dispatcher.ended(id, answer, delivery, now));
  }

  /** Hears that a probe has connected to an origin. */
  public void reachable(String origin) {
    run(now -> dispatcher.reachable(origin, now));
  }

  /** Hears that an instance's connection has room again. */
  public void resume(Instance instance) {
    run(now -> dispatcher.resume(instance, now));
  }

  /** Sends an instance no more calls. */
  public void retire(Instance instance) {
    run(now -> dispatcher.retire(instance, now));
  }

  public void disconnected(Instance instance, String cause) {
    run(now -> dispatcher.disconnected(instance, cause, now));
  }

  /** Runs what is due. The owner calls it every few milliseconds. */
  public void tick() {
    run(
        now -> {
          engine.tick(now);
          dispatcher.tick(now);
          machines.all().forEach(machine -> machine.tick(now));
        });
  }

  /** Runs an action once everything recorded so far is durable, and so can be read from disk. */
  public void whenDurable(Runnable action) {
    run(now -> commit.release(new Effect.Reply(unused -> action.run(), new Response.Ok())));
  }

  /** Reads a part of a transaction as it is now, and gives it once that is durable. */
  public <T> void inspect(
      String xid, Function<TransactionState, @Nullable T> part, Consumer<Optional<T>> to) {
    answerWhenDurable(now -> Optional.ofNullable(engine.find(xid)).map(part), to);
  }

  /** Like {@link #inspect}, but at once. A crash may undo what it gives, so nobody may be told. */
  public <T> void peek(
      String xid, Function<TransactionState, @Nullable T> part, Consumer<Optional<T>> to) {
    run(now -> to.accept(Optional.ofNullable(engine.find(xid)).map(part)));
  }

  public WatchedHistories histories() {
    return commit.histories;
  }

  /** Lists locks as they are now, and gives them once that is durable. */
  public void locks(int limit, Consumer<GlobalLocks.Listing> to) {
    answerWhenDurable(now -> engine.locks(limit), to);
  }

  private <T> void answerWhenDurable(LongFunction<T> work, Consumer<T> to) {
    run(
        now -> {
          T answer = work.apply(now);
          whenDurable(() -> to.accept(answer));
        });
  }

  /** Makes every later command do nothing. */
  public void halt() {
    halted = true;
  }

  /** Whether stopping now would interrupt no call and lose no record. */
  public boolean isQuiet() {
    return !turnEnding && commit.isIdle() && callsInFlight() == 0;
  }

  private int callsInFlight() {
    return dispatcher.inFlight()
        + machines.all().stream().mapToInt(LoopStateMachine::callsInFlight).sum();
  }

  public Load load() {
    Map<String, Integer> gauges = new HashMap<>();
    machines.all().forEach(machine -> gauges.putAll(machine.gauges()));
    return new Load(
        engine.openCount(),
        engine.suspendedCount(),
        engine.stuckCount(),
        callsInFlight(),
        commit.backlogBytes(),
        gauges);
  }

  /** How many requests it has refused for want of room. */
  public long overloads() {
    return overloads;
  }

  public long firstTimer(long limit) {
    return engine.firstTimer(limit, host.now());
  }

  /** Why it has no room for any new transaction, or null. */
  public @Nullable String fullness() {
    return engine.fullness();
  }

  public EngineVitals vitals() {
    return new EngineVitals(
        load(),
        engine.stuck(EngineVitals.FEW),
        engine.oldest(EngineVitals.FEW),
        resources(),
        List.copyOf(invalid().keySet()));
  }

  /** The stored documents that no longer validate, and why. */
  public Map<String, String> invalid() {
    Map<String, String> invalid = new LinkedHashMap<>();
    machines.all().forEach(machine -> invalid.putAll(machine.invalid()));
    return invalid;
  }

  public List<ResourceRegistry.ResourceLoad> resources() {
    return dispatcher.snapshot();
  }

  private void run(LongConsumer command) {
    guarded(command);
    scheduleEndOfTurn();
  }

  private void scheduleEndOfTurn() {
    if (!turnEnding && !halted) {
      turnEnding = true;
      host.execute(() -> guarded(this::endTurn));
    }
  }

  private void guarded(LongConsumer work) {
    if (halted) {
      return;
    }
    try {
      work.accept(host.now());
    } catch (RuntimeException | Error e) {
      halted = true;
      host.failed(e);
    }
  }

  private void endTurn(long now) {
    machines.all().forEach(machine -> machine.endTurn(now));
    engine.endTurn(now);
    turnEnding = false;
    // The disk starts first, so that it works while the effects go out.
    RecordBatch batch = commit.nextBatch(now);
    if (batch != null) {
      journal.append(batch, () -> host.execute(() -> run(then -> synced(batch, now, then))));
    }
    for (Effect effect = commit.nextEffect(); effect != null; effect = commit.nextEffect()) {
      if (effect instanceof Effect.Reply reply) {
        reply.to().accept(reply.response());
      } else if (effect instanceof Effect.Dispatch dispatch) {
        dispatcher.dispatch(dispatch.call(), dispatch.notBefore(), now);
      } else if (effect instanceof Effect.Withdraw withdraw) {
        dispatcher.withdraw(withdraw.call());
      }
    }
  }

  /**
   * Keeps a leader that was frozen or cut off from making calls, until a batch shows that it leads.
   */
  private boolean holdsLease() {
    if (host.now() - confirmedAt < journal.leaseMs()) {
      return true;
    }
    callsHeld = true;
    commit.demandBatch();
    scheduleEndOfTurn();
    return false;
  }

  private void synced(RecordBatch batch, long appendedAt, long now) {
    confirmedAt = appendedAt;
    commit.synced();
    for (JournalEntry entry : batch.entries()) {
      for (LoopStateMachine machine : machines.all()) {
        machine.durable(entry);
      }
      TransactionState finished = engine.durable(entry);
      if (finished != null) {
        observer.finished(finished);
        for (LoopStateMachine machine : machines.all()) {
          machine.finished(finished, now);
        }
      }
    }
    for (Fact fact : batch.facts().values()) {
      machines.all().forEach(machine -> machine.durable(fact, now));
    }
    observer.durable(batch);
    if (callsHeld) {
      callsHeld = false;
      dispatcher.resumeAll(now);
    }
  }

  private boolean turnsAway(String resource) {
    return dispatcher.turnsAway(resource);
  }
}
