package io.entente.benchmark.comparison;

import com.zaxxer.hikari.HikariDataSource;
import io.entente.benchmark.harness.BenchmarkServer;
import io.entente.benchmark.harness.NoOpHandlers;
import io.entente.benchmark.harness.TransferClient;
import io.entente.benchmark.load.BankDatabase;
import io.entente.benchmark.load.LoadProcess;
import io.entente.examples.bank.Bank;
import io.entente.examples.bank.Credit;
import io.entente.examples.bank.Debit;
import io.entente.jdbc.JdbcBarrier;
import io.entente.sdk.Barrier;
import io.entente.sdk.Branch;
import io.entente.sdk.Entente;
import io.entente.sdk.Tcc;
import io.entente.undo.JdbcUndoLog;
import java.io.IOException;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Entente's application. Arguments: the coordinator, its {@link ComparedSystem}, and those of a
 * ledger if it has one.
 */
public final class EntenteApplication {
  private EntenteApplication() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    try (Entente entente = BenchmarkServer.connect(args[0])) {
      ComparedSystem system = ComparedSystem.valueOf(args[1]);
      BankDatabase bankDatabase = BankDatabase.from(args, 2);
      if (bankDatabase != null && bankDatabase.transferMode() != BankDatabase.TransferMode.TCC) {
        DataSource database =
            entente.dataSource(
                "bench.db", JdbcUndoLog.of(bankDatabase.configure(new HikariDataSource())));
        LongAdder changes = new LongAdder();
        LoadProcess.serve(
            () ->
                entente.inTransaction(
                    entente.newXid(),
                    tx -> {
                      bankDatabase.transfer(database, changes);
                      return true;
                    }),
            changes::sum);
        return;
      }
      TransferClient transfers;
      LongSupplier confirms;
      if (bankDatabase != null) {
        Bank bank = new Bank("bench");
        Barrier barrier = JdbcBarrier.of(bankDatabase.configure(new HikariDataSource()));
        LongAdder count = new LongAdder();
        boolean grouped = system == ComparedSystem.ENTENTE_GROUPED;
        entente.serve(bank.debit(), new ConfirmCounter<>(new Debit(), count, grouped), barrier);
        entente.serve(bank.credit(), new ConfirmCounter<>(new Credit(), count, grouped), barrier);
        transfers = new TransferClient(entente, bank.debit(), bank.credit(), bankDatabase.payees());
        confirms = count::sum;
      } else {
        transfers = new TransferClient(entente, NoOpHandlers.FIRST, NoOpHandlers.SECOND);
        confirms = new NoOpHandlers(entente)::effects;
      }
      LoadProcess.serve(
          system == ComparedSystem.ENTENTE_OPEN ? transfers::runOpen : transfers::submit, confirms);
    }
  }

  private record ConfirmCounter<R extends @Nullable Object>(
      Tcc<Bank.Entry, R> handler, LongAdder confirms, boolean allowsGroupCommit)
      implements Tcc<Bank.Entry, R> {
    @Override
    public R reserve(Branch branch, Bank.Entry entry) throws Exception {
      return handler.reserve(branch, entry);
    }

    @Override
    public void confirm(Branch branch, Bank.Entry entry, R result) throws Exception {
      handler.confirm(branch, entry, result);
      confirms.increment();
    }

    @Override
    public void cancel(Branch branch, Bank.Entry entry, R result) throws Exception {
      handler.cancel(branch, entry, result);
    }
  }
}
