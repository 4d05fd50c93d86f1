package io.entente.benchmark.sdk;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import io.entente.benchmark.harness.AlternatingRounds;
import io.entente.benchmark.harness.BenchmarkResult;
import io.entente.benchmark.harness.BenchmarkServer;
import io.entente.benchmark.harness.TransferClient;
import io.entente.benchmark.load.BankDatabase;
import io.entente.benchmark.load.LoadGenerator;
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
public record SpringBenchmark(AlternatingRounds noOp, AlternatingRounds onPostgresql)
    implements BenchmarkResult {
  private static final int CALLERS = 64;

  public static SpringBenchmark measure(
      Path folder, BankDatabase bankDatabase, int warmup, int seconds)
      throws IOException, SQLException, InterruptedException {
    bankDatabase.reset();
    try (CoordinatorProcess coordinator = BenchmarkServer.coordinator(folder, Map.of());
        HikariDataSource pool = bankDatabase.configure(new HikariDataSource())) {
      CountingBranch nothing = new CountingBranch(null, new LongAdder());
      AlternatingRounds noOp =
          compare(coordinator.address(), null, nothing, nothing, warmup, seconds);
      CountingBranch debit = new CountingBranch(new Debit(), new LongAdder());
      AlternatingRounds real =
          compare(
              coordinator.address(),
              pool,
              debit,
              new CountingBranch(new Credit(), debit.confirms),
              warmup,
              seconds);
      bankDatabase.audit(debit.confirms.sum() / 2);
      return new SpringBenchmark(noOp, real);
    }
  }

  private static AlternatingRounds compare(
      String address,
      @Nullable DataSource pool,
      CountingBranch out,
      CountingBranch in,
      int warmup,
      int seconds)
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
      spring.registerBean(AnnotatedBranches.class, () -> new AnnotatedBranches(out, in));
      SimpleMeterRegistry meters = new SimpleMeterRegistry();
      spring.getBeanFactory().registerSingleton("meters", meters);
      spring.register(AnnotatedTransfer.class, EntenteAutoConfiguration.class);
      spring.refresh();
      meters.get("entente.sdk.connected").gauge(); // Throws unless the metrics are on.

      Entente entente = spring.getBean(Entente.class);
      Bank plain = new Bank("plain");
      Barrier barrier = pool == null ? Barrier.none() : JdbcBarrier.of(pool);
      entente.serve(plain.debit(), out, barrier);
      entente.serve(plain.credit(), in, barrier);
      LoadGenerator.Caller without =
          new TransferClient(entente, plain.debit(), plain.credit())::runOpen;
      LoadGenerator.Caller with = spring.getBean(AnnotatedTransfer.class)::transfer;
      if (warmup > 0) {
        AlternatingRounds.of((warmup + 1) / 2, () -> turn(without, out), () -> turn(with, out));
      }
      return AlternatingRounds.of(seconds, () -> turn(without, out), () -> turn(with, out));
    }
  }

  private static LoadGenerator.Result turn(LoadGenerator.Caller caller, CountingBranch handlers)
      throws InterruptedException {
    long before = handlers.confirms.sum();
    LoadGenerator.Result load = LoadGenerator.flatOut(() -> caller, CALLERS, 1);
    BenchmarkServer.expect(2 * load.count(), handlers.confirms.sum() - before);
    return load;
  }

  @Override
  public void print() {
    System.out.println("annotations, no-op branches: " + noOp.summary());
    System.out.println("annotations, on PostgreSQL:  " + onPostgresql.summary());
  }

  /** Counts its Confirms, and with no handler does nothing else. */
  @SuppressWarnings("NullAway") // It does not see that the result may be null.
  record CountingBranch(@Nullable Tcc<Bank.Entry, @Nullable Void> handler, LongAdder confirms)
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

  static class AnnotatedTransfer {
    private final AnnotatedBranches branches;

    AnnotatedTransfer(AnnotatedBranches branches) {
      this.branches = branches;
    }

    @GlobalTransactional
    public void transfer() throws Exception {
      branches.out(null, new Bank.Entry(BankDatabase.payer(), BankDatabase.AMOUNT));
      branches.in(
          null, new Bank.Entry(BankDatabase.payee(BankDatabase.ACCOUNTS), BankDatabase.AMOUNT));
    }
  }

  static class AnnotatedBranches {
    private final CountingBranch out;
    private final CountingBranch in;

    AnnotatedBranches(CountingBranch out, CountingBranch in) {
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
