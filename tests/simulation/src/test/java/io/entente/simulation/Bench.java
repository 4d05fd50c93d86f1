package io.entente.simulation;

import io.entente.coordinator.internal.dispatch.Web;
import io.entente.coordinator.internal.engine.DurableState;
import io.entente.coordinator.internal.engine.Entry;
import io.entente.coordinator.internal.engine.Fact;
import io.entente.coordinator.internal.engine.Principal;
import io.entente.coordinator.internal.engine.Terms;
import io.entente.coordinator.internal.engine.Transaction;
import io.entente.coordinator.internal.journal.Batch;
import io.entente.coordinator.internal.journal.Journal;
import io.entente.coordinator.internal.journal.RecordTarget;
import io.entente.coordinator.internal.loop.Loop;
import io.entente.protocol.RetryPolicy;
import io.entente.protocol.internal.Limits;
import io.entente.protocol.internal.Url;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Request;
import io.entente.sdk.idempotence.Attempt;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** A fresh real loop for one fuzzed input. Whatever a reader accepts must not stop it. */
public final class Bench implements Loop.Host, Loop.Observer, Journal, DurableState, Web {
  public final Loop loop =
      new Loop(
          new Terms(
              Limits.DEFAULT,
              RetryPolicy.standard(),
              60_000,
              60_000,
              100,
              1 << 20,
              10_000,
              4,
              1000),
          this,
          this,
          this,
          this,
          () -> null,
          new SplittableRandom(1));

  private final Deque<Runnable> tasks = new ArrayDeque<>();
  private final List<Entry> entries = new ArrayList<>();
  private long now;

  public void ask(Request request) {
    loop.request(request, Principal.ANYONE, response -> {});
    settle();
  }

  /** Runs it past every deadline, and requires that what it wrote can be stored and recovered. */
  public void finish() {
    settle();
    for (int i = 0; i < 2; i++) {
      now += Duration.ofDays(400).toMillis();
      loop.tick();
      settle();
    }
    entries.stream()
        .collect(Collectors.groupingBy(Entry::began))
        .values()
        .forEach(Transaction::replay);
  }

  public void settle() {
    while (!tasks.isEmpty()) {
      tasks.remove().run();
    }
  }

  @Override
  public long now() {
    return 1_800_000_000_000L + now;
  }

  @Override
  public void execute(Runnable task) {
    tasks.add(task);
  }

  @Override
  public void durable(Batch batch) {
    entries.addAll(batch.entries());
  }

  @Override
  public void failed(Throwable cause) {
    throw new AssertionError("the loop has stopped", cause);
  }

  @Override
  public DurableState state() {
    return this;
  }

  @Override
  public void append(Batch batch, Runnable whenDurable) {
    batch.entries().forEach(entry -> RecordTarget.requireRoundTrip(entry.event()));
    whenDurable.run();
  }

  @Override
  public Transaction find(String xid) {
    List<Entry> own = entries.stream().filter(entry -> entry.xid().equals(xid)).toList();
    return own.isEmpty() ? null : Transaction.replay(own);
  }

  @Override
  public void forEachOpen(Consumer<Transaction> action) {
    // It starts empty.
  }

  @Override
  public <T extends Fact> List<T> facts(String prefix, Class<T> type) {
    return List.of();
  }

  @Override
  public Fact fact(String place) {
    return null;
  }

  @Override
  public long lastBegan() {
    return 0;
  }

  @Override
  public void send(long id, Attempt attempt) {
    execute(() -> loop.ended(id, Answer.done(null), Fate.ANSWERED));
  }

  @Override
  public void abandon(long id) {
    throw new AssertionError("every attempt is answered at once");
  }

  @Override
  public void probe(String origin) {
    throw new AssertionError("every origin answers");
  }

  @Override
  public String objection(Url url) {
    return null;
  }
}
