package io.entente.benchmark;

import com.zaxxer.hikari.HikariDataSource;
import io.entente.benchmark.load.Application;
import io.entente.benchmark.load.Ledger;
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
 * Entente's application. Arguments: the coordinator, "open" or "submitted", and those of a ledger
 * if it has one.
 */
public final class EntenteApplication {
  private EntenteApplication() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    try (Entente entente = Rig.connect(args[0])) {
      Ledger ledger = Ledger.from(args, 2);
      if (ledger != null && ledger.way() != Ledger.Way.TCC) {
        DataSource database =
            entente.dataSource(
                "bench.db", JdbcUndoLog.of(ledger.configure(new HikariDataSource())));
        LongAdder changes = new LongAdder();
        Application.serve(
            () ->
                entente.inTransaction(
                    entente.newXid(),
                    tx -> {
                      ledger.transfer(database, changes);
                      return true;
                    }),
            changes::sum);
        return;
      }
      Transfers transfers;
      LongSupplier confirms;
      if (ledger != null) {
        Bank bank = new Bank("bench");
        Barrier barrier = JdbcBarrier.of(ledger.configure(new HikariDataSource()));
        LongAdder count = new LongAdder();
        entente.serve(bank.debit(), new Counted<>(new Debit(), count), barrier);
        entente.serve(bank.credit(), new Counted<>(new Credit(), count), barrier);
        transfers = new Transfers(entente, bank.debit(), bank.credit());
        confirms = count::sum;
      } else {
        transfers = new Transfers(entente, NoOp.FIRST, NoOp.SECOND);
        confirms = new NoOp(entente)::effects;
      }
      Application.serve(args[1].equals("open") ? transfers::runOpen : transfers::submit, confirms);
    }
  }

  private record Counted<R extends @Nullable Object>(Tcc<Bank.Entry, R> handler, LongAdder confirms)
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
