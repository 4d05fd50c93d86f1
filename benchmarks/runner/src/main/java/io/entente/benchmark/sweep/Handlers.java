package io.entente.benchmark.sweep;

import static io.entente.benchmark.sweep.Checks.expect;
import static io.entente.benchmark.sweep.Inputs.names;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MINUTES;

import com.fasterxml.jackson.core.type.TypeReference;
import io.entente.benchmark.harness.NoOpHandlers;
import io.entente.examples.bank.Bank;
import io.entente.sdk.Barrier;
import io.entente.sdk.Branch;
import io.entente.sdk.DurableTransaction;
import io.entente.sdk.Entente;
import io.entente.sdk.MessagePlan;
import io.entente.sdk.Rejected;
import io.entente.sdk.Resource;
import io.entente.sdk.Tcc;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;

/** The resources that the sweep serves beside {@link NoOpHandlers}. They have no barrier. */
final class Handlers {
  static final Resource<Bank.Entry, Long> ACTION = entryResource("sweep.action");
  static final Resource<Bank.Entry, Long> RECEIVER = entryResource("sweep.receiver");
  static final Resource<Bank.Entry, Long> REFUSER = entryResource("sweep.refuser");
  static final Resource<String, String> TEXT =
      Resource.of("sweep.text", String.class, String.class);
  static final Resource<List<Inputs.Account>, List<Inputs.Account>> RECORDS =
      Resource.of("sweep.records", new TypeReference<>() {}, new TypeReference<>() {});
  static final Resource<List<Inputs.PlainAccount>, List<Inputs.PlainAccount>> OBJECTS =
      Resource.of("sweep.objects", new TypeReference<>() {}, new TypeReference<>() {});
  static final Resource<String, String> CALL =
      Resource.of("sweep.call", String.class, String.class);

  /** A body that runs so many steps, and returns the sum of their results. */
  static final Resource<Integer, Long> STEPS =
      Resource.of("sweep.steps", Integer.class, Long.class);

  /** A body that takes so many signals, and returns their sum. */
  static final Resource<Integer, Long> SIGNALS =
      Resource.of("sweep.signals", Integer.class, Long.class);

  private final Semaphore deliveries = new Semaphore(0);

  /** Gives its input back. */
  record Echo<T>() implements Tcc<T, T> {
    @Override
    public T reserve(Branch branch, T input) {
      return input;
    }

    @Override
    public void confirm(Branch branch, T input, T result) {
      // Try has held nothing.
    }

    @Override
    public void cancel(Branch branch, T input, T result) {
      // Try has held nothing.
    }
  }

  Handlers(Entente entente) {
    entente.serve(ACTION, (Branch branch, Bank.Entry entry) -> entry.amount(), Barrier.none());
    entente.serve(RECEIVER, this::receive, Barrier.none());
    entente.serve(REFUSER, Handlers::refuse, Barrier.none());
    entente.serve(TEXT, new Echo<>(), Barrier.none());
    entente.serve(RECORDS, new Echo<>(), Barrier.none());
    entente.serve(OBJECTS, new Echo<>(), Barrier.none());
    entente.serveCalls(CALL, text -> text);
    entente.serve(STEPS, Handlers::steps);
    entente.serve(SIGNALS, Handlers::signals);
  }

  static MessagePlan message(Entente entente, int receivers) {
    MessagePlan message = entente.message();
    names(receivers).forEach(name -> message.to(name, RECEIVER, Inputs.ENTRY));
    return message;
  }

  void awaitDeliveries(int count) throws InterruptedException {
    expect(true, deliveries.tryAcquire(count, 1, MINUTES));
  }

  private Long receive(Branch branch, Bank.Entry entry) {
    deliveries.release();
    return entry.amount();
  }

  private static Long refuse(Branch branch, Bank.Entry entry) {
    throw new Rejected("it always says no");
  }

  private static Long steps(DurableTransaction tx, Integer count) {
    long sum = 0;
    for (String name : names(count)) {
      sum += tx.call(name, NoOpHandlers.STEP, Inputs.ENTRY);
    }
    return sum;
  }

  private static Long signals(DurableTransaction tx, Integer count) {
    long sum = 0;
    for (String name : names(count)) {
      sum += requireNonNull(tx.awaitSignal(name, Long.class, Duration.ofMinutes(1)));
    }
    return sum;
  }

  private static Resource<Bank.Entry, Long> entryResource(String name) {
    return Resource.of(name, Bank.Entry.class, Long.class);
  }
}
