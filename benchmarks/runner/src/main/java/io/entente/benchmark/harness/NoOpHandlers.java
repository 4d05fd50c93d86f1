package io.entente.benchmark.harness;

import io.entente.examples.bank.Bank;
import io.entente.sdk.Barrier;
import io.entente.sdk.Branch;
import io.entente.sdk.Entente;
import io.entente.sdk.Resource;
import io.entente.sdk.Step;
import io.entente.sdk.Tcc;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/** Resources that do nothing but count their Confirms and steps. */
public final class NoOpHandlers implements Tcc<Bank.Entry, Long> {
  public static final Resource<Bank.Entry, Long> FIRST =
      Resource.of("bench.first", Bank.Entry.class, Long.class);
  public static final Resource<Bank.Entry, Long> SECOND =
      Resource.of("bench.second", Bank.Entry.class, Long.class);
  public static final Resource<Bank.Entry, Long> STEP =
      Resource.of("bench.step", Bank.Entry.class, Long.class);

  private final LongAdder effects = new LongAdder();

  /** Sees each Confirm. */
  public volatile Consumer<Branch> confirmListener = branch -> {};

  public NoOpHandlers(Entente entente) {
    entente.serve(FIRST, this, Barrier.none());
    entente.serve(SECOND, this, Barrier.none());
    entente.serve(STEP, new NoOpStep(), Barrier.none());
  }

  public long effects() {
    return effects.sum();
  }

  @Override
  public Long reserve(Branch branch, Bank.Entry entry) {
    return entry.amount();
  }

  @Override
  public void confirm(Branch branch, Bank.Entry entry, Long result) {
    effects.increment();
    confirmListener.accept(branch);
  }

  @Override
  public void cancel(Branch branch, Bank.Entry entry, Long result) {
    // A rollback fails the run, where its caller sees it.
  }

  private final class NoOpStep implements Step<Bank.Entry, Long> {
    @Override
    public Long run(Branch branch, Bank.Entry entry) {
      effects.increment();
      return entry.amount();
    }

    @Override
    public void compensate(Branch branch, Bank.Entry entry, Long result) {
      // A rollback fails the run, where its caller sees it.
    }
  }
}
