package io.entente.benchmark;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import io.entente.benchmark.load.Ledger;
import io.entente.benchmark.load.Load;
import io.entente.examples.bank.Bank;
import io.entente.examples.bank.Credit;
import io.entente.examples.bank.Debit;
import io.entente.examples.processes.CoordinatorProcess;
import io.entente.jdbc.JdbcBarrier;
import io.entente.sdk.Barrier;
import io.entente.sdk.Branch;
import io.entente.sdk.Entente;
import io.entente.sdk.Tcc;
import io.entente.spring.GlobalTransactional;
import io.entente.spring.TccBranch;
import io.entente.spring.internal.config.EntenteAutoConfiguration;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;

/** The same transfer by the plain SDK and by the starter's annotations, both with metrics on. */
record AnnotationCost(Rounds noOp, Rounds onPostgresql) implements Figures {
  private static final int CALLERS = 64;

  static AnnotationCost measure(Path folder, Ledger ledger, int warmup, int seconds)
      throws IOException, SQLException, InterruptedException {
    ledger.reset();
    try (CoordinatorProcess coordinator = Rig.coordinator(folder, Map.of());
        HikariDataSource pool = ledger.configure(new HikariDataSource())) {
      Counted nothing = new Counted(null, new LongAdder());
      Rounds noOp = compare(coordinator.address(), null, nothing, nothing, warmup, seconds);
      Counted debit = new Counted(new Debit(), new LongAdder());
      Rounds real =
          compare(
              coordinator.address(),
              pool,
              debit,
              new Counted(new Credit(), debit.confirms),
              warmup,
              seconds);
      ledger.audit(debit.confirms.sum() / 2);
      return new AnnotationCost(noOp, real);
    }
  }

  private static Rounds compare(
      String address, @Nullable DataSource pool, Counted out, Counted in, int warmup, int seconds)
      throws InterruptedException {
    try (AnnotationConfigApplicationContext spring = new AnnotationConfigApplicationContext()) {
      spring
          .getEnvironment()
          .getPropertySources()
          .addFirst(
              new MapPropertySource(
                  "bench",
                  Map.of(
                      "entente.servers",
                      address,
                      "entente.application",
                      "bench",
                      "entente.phase-two-wait",
                      "1m")));
      if (pool == null) {
        spring.registerBean("ententeBarrier", Barrier.class, Barrier::none);
      } else {
        spring.registerBean("pool", DataSource.class, () -> pool);
      }
      spring.registerBean(Sides.class, () -> new Sides(out, in));
      SimpleMeterRegistry meters = new SimpleMeterRegistry();
      spring.getBeanFactory().registerSingleton("meters", meters);
      spring.register(Teller.class, EntenteAutoConfiguration.class);
      spring.refresh();
      meters.get("entente.sdk.connected").gauge(); // Throws unless the metrics are on.

      Entente entente = spring.getBean(Entente.class);
      Bank plain = new Bank("plain");
      Barrier barrier = pool == null ? Barrier.none() : JdbcBarrier.of(pool);
      entente.serve(plain.debit(), out, barrier);
      entente.serve(plain.credit(), in, barrier);
      Load.Caller without = new Transfers(entente, plain.debit(), plain.credit())::runOpen;
      Load.Caller with = spring.getBean(Teller.class)::transfer;
      if (warmup > 0) {
        Rounds.of((warmup + 1) / 2, () -> turn(without, out), () -> turn(with, out));
      }
      return Rounds.of(seconds, () -> turn(without, out), () -> turn(with, out));
    }
  }

  private static Load.Result turn(Load.Caller caller, Counted handlers)
      throws InterruptedException {
    long before = handlers.confirms.sum();
    Load.Result load = Load.flatOut(() -> caller, CALLERS, 1);
    Rig.expect(2 * load.count(), handlers.confirms.sum() - before);
    return load;
  }

  @Override
  public void print() {
    System.out.println("annotations, no-op branches: " + noOp.summary());
    System.out.println("annotations, on PostgreSQL:  " + onPostgresql.summary());
  }

  /** Counts its Confirms, and with no handler does nothing else. */
  @SuppressWarnings("NullAway") // It does not see that the result may be null.
  record Counted(@Nullable Tcc<Bank.Entry, @Nullable Void> handler, LongAdder confirms)
      implements Tcc<Bank.Entry, @Nullable Void> {
    @Override
    public @Nullable Void reserve(Branch branch, Bank.Entry entry) throws Exception {
      return handler == null ? null : handler.reserve(branch, entry);
    }

    @Override
    public void confirm(Branch branch, Bank.Entry entry, @Nullable Void result) throws Exception {
      if (handler != null) {
        handler.confirm(branch, entry, null);
      }
      confirms.increment();
    }

    @Override
    public void cancel(Branch branch, Bank.Entry entry, @Nullable Void result) {
      // A rollback fails the run, where its caller sees it.
    }
  }

  static class Teller {
    private final Sides sides;

    Teller(Sides sides) {
      this.sides = sides;
    }

    @GlobalTransactional
    public void transfer() throws Exception {
      sides.out(null, new Bank.Entry(Ledger.payer(), Ledger.AMOUNT));
      sides.in(null, new Bank.Entry(Ledger.payee(), Ledger.AMOUNT));
    }
  }

  static class Sides {
    private final Counted out;
    private final Counted in;

    Sides(Counted out, Counted in) {
      this.out = out;
      this.in = in;
    }

    @TccBranch(value = "annotated.debit", confirm = "confirmOut")
    public void out(@Nullable Branch branch, Bank.Entry entry) throws Exception {
      out.reserve(requireNonNull(branch), entry);
    }

    @TccBranch(value = "annotated.credit", confirm = "confirmIn")
    public void in(@Nullable Branch branch, Bank.Entry entry) throws Exception {
      in.reserve(requireNonNull(branch), entry);
    }

    public void confirmOut(Branch branch, Bank.Entry entry) throws Exception {
      out.confirm(branch, entry, null);
    }

    public void confirmIn(Branch branch, Bank.Entry entry) throws Exception {
      in.confirm(branch, entry, null);
    }

    public void cancel(Branch branch, Bank.Entry entry) {
      out.cancel(branch, entry, null);
    }
  }
}
