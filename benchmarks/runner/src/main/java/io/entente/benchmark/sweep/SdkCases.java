package io.entente.benchmark.sweep;

import static io.entente.benchmark.sweep.Case.growing;
import static io.entente.benchmark.sweep.Checks.committed;
import static io.entente.benchmark.sweep.Checks.expect;
import static io.entente.benchmark.sweep.Inputs.names;
import static io.entente.benchmark.sweep.Inputs.newKey;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MINUTES;

import io.entente.benchmark.harness.NoOpHandlers;
import io.entente.sdk.Config;
import io.entente.sdk.Entente;
import io.entente.sdk.Outcome;
import io.entente.sdk.Resource;
import io.entente.sdk.SagaPlan;
import io.entente.sdk.Sequence;
import io.entente.sdk.TccPlan;
import io.entente.sdk.Transaction;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;

/** The SDK's features that need no store. */
final class SdkCases {
  private static final Duration MINUTE = Duration.ofMinutes(1);

  private final Fixture fixture;
  private final Entente entente;

  SdkCases(Fixture fixture) {
    this.fixture = fixture;
    entente = fixture.entente;
  }

  List<Case> all() {
    Case.Baseline plan = fixture.echo.twoSyncs(Inputs.ITEM_BYTES);
    Case.Baseline write = fixture.echo.oneSync(Inputs.ITEM_BYTES);
    Case.Baseline steps = fixture.echo.syncForEach();
    Case.Baseline draw = fixture.echo.fixedTrip(Inputs.ITEM_BYTES, true);
    return List.of(
        growing("SDK TCC", 10, "branches", plan, n -> () -> tcc(n)),
        growing("SDK TCC", 10_000, "bytes", fixture.echo.twoSyncs(1), this::text),
        growing("SDK TCC", 100, "records", plan, this::records),
        growing("SDK TCC", 100, "plain objects", plan, this::objects),
        growing("SDK saga", 2, "steps", steps, n -> () -> saga(n)),
        growing("SDK saga, rolled back", 2, "steps", steps, n -> () -> rolledBackSaga(n)),
        growing("SDK saga, one step after all", 9, "steps", plan, n -> () -> joiningSaga(n)),
        growing("SDK message", 10, "receivers", write, n -> () -> message(n)),
        growing("SDK open transaction", 2, "calls", steps, n -> () -> open(n)),
        growing("SDK open transaction", 10, "async calls", plan, n -> () -> openAsync(n)),
        growing("SDK durable body", 2, "steps", steps, n -> () -> body(n)),
        growing("SDK durable body", 2, "signals", steps, n -> () -> signalledBody(n)),
        growing("SDK saga", 2, "signals", steps, n -> () -> signalledSaga(n)),
        growing("SDK plain call", 10_000, "bytes", fixture.echo.oneTrip(1), this::call),
        growing("SDK sequence, a range", 100, "numbers", draw, this::range),
        growing("SDK configuration, put and pushed", 50, "keys", write, this::config));
  }

  /** Runs something, and fails unless the handlers had this many Confirms or steps from it. */
  private void withEffects(long count, Case.Operation operation) throws Exception {
    long before = fixture.server.handlers.effects();
    operation.run();
    expect(count, fixture.server.handlers.effects() - before);
  }

  private void tcc(int branches) throws Exception {
    TccPlan plan = entente.tcc();
    names(branches).forEach(name -> plan.branch(name, NoOpHandlers.FIRST, Inputs.ENTRY));
    withEffects(branches, () -> committed(plan.run()));
  }

  private <T> T echo(Resource<T, T> resource, T input) {
    return committed(entente.tcc().branch("echo", resource, input).run()).result("echo", resource);
  }

  private Case.Operation text(int bytes) {
    String text = "x".repeat(bytes);
    return () -> expect(text, echo(Handlers.TEXT, text));
  }

  private Case.Operation records(int count) {
    List<Inputs.Account> accounts = Inputs.accounts(count);
    return () -> expect(accounts, echo(Handlers.RECORDS, accounts));
  }

  private Case.Operation objects(int count) {
    List<Inputs.PlainAccount> accounts = Inputs.plainAccounts(count);
    return () -> expect(count, echo(Handlers.OBJECTS, accounts).size());
  }

  private SagaPlan steps(int count) {
    SagaPlan plan = entente.saga();
    names(count).forEach(name -> plan.step(name, NoOpHandlers.STEP, Inputs.ENTRY));
    return plan;
  }

  private void saga(int steps) throws Exception {
    withEffects(steps, () -> committed(steps(steps).run()));
  }

  private void rolledBackSaga(int steps) throws Exception {
    SagaPlan plan = steps(steps).pivot("last", Handlers.REFUSER, Inputs.ENTRY);
    withEffects(
        steps,
        () -> expect(true, plan.run() instanceof Outcome.RolledBack back && back.finished()));
  }

  private void joiningSaga(int steps) throws Exception {
    SagaPlan plan = entente.saga();
    names(steps).forEach(name -> plan.step(name, NoOpHandlers.STEP, Inputs.ENTRY).after());
    plan.pivot("last", Handlers.ACTION, Inputs.ENTRY).after(names(steps).toArray(String[]::new));
    withEffects(steps, () -> committed(plan.run()));
  }

  private void message(int receivers) throws InterruptedException {
    Handlers.message(entente, receivers).send();
    fixture.handlers.awaitDeliveries(receivers);
  }

  private void open(int calls) throws Exception {
    Transaction.Body<List<Long>> body =
        tx ->
            names(calls).stream()
                .map(name -> tx.call(name, NoOpHandlers.FIRST, Inputs.ENTRY))
                .toList();
    withEffects(calls, () -> entente.open().run(body));
  }

  private void openAsync(int calls) throws Exception {
    Transaction.Body<List<CompletableFuture<Long>>> body =
        tx ->
            names(calls).stream()
                .map(name -> tx.callAsync(name, NoOpHandlers.FIRST, Inputs.ENTRY))
                .toList();
    withEffects(calls, () -> entente.open().run(body));
  }

  private void body(int steps) {
    expect(
        steps * Inputs.ENTRY.amount(),
        entente.durable(newKey(), Handlers.STEPS, steps).run(MINUTE));
  }

  private void signalledBody(int signals) {
    String xid = newKey();
    entente.start(xid, Handlers.SIGNALS, signals);
    names(signals).forEach(name -> entente.signal(xid, name, 1));
    expect((long) signals, entente.result(xid, Handlers.SIGNALS, MINUTE));
  }

  private void signalledSaga(int signals) throws InterruptedException {
    SagaPlan plan = entente.saga();
    names(signals).forEach(plan::signal);
    plan.pivot("last", Handlers.RECEIVER, Inputs.ENTRY).start();
    names(signals).forEach(name -> entente.signal(plan.xid(), name, 1));
    fixture.handlers.awaitDeliveries(1);
  }

  private Case.Operation call(int bytes) {
    String text = "x".repeat(bytes);
    return () -> expect(text, entente.call(Handlers.CALL, text));
  }

  private Case.Operation range(int count) {
    Sequence sequence = entente.sequences().increasing("range-" + count, 0);
    AtomicLong next = new AtomicLong();
    return () -> expect(next.getAndAdd(count), sequence.nextRange(count));
  }

  private Case.Operation config(int keys) throws InterruptedException {
    BlockingQueue<Config.Snapshot> pushed = new LinkedBlockingQueue<>();
    fixture.closing(entente.config("pushed-" + keys).watch(pushed::add));
    pushed.take();
    return () -> {
      fixture.api.put("/v1/config/pushed-" + keys, Inputs.newConfig(keys));
      expect(keys, requireNonNull(pushed.poll(1, MINUTES), "no push came").values().size());
    };
  }
}
