package io.entente.benchmark.seata;

import io.entente.benchmark.load.Application;
import io.entente.benchmark.load.Ledger;
import io.seata.core.exception.TransactionException;
import io.seata.integration.tx.api.util.ProxyUtil;
import io.seata.rm.RMClient;
import io.seata.tm.TMClient;
import io.seata.tm.api.GlobalTransaction;
import io.seata.tm.api.GlobalTransactionContext;
import java.io.IOException;
import java.sql.SQLException;
import java.util.concurrent.atomic.LongAdder;

/** Seata's application. Its arguments are those of a ledger, if it has one. */
public final class SeataApplication {
  private static final String GROUP = "default_tx_group";

  private SeataApplication() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    if (args.length > 0) {
      // By default Confirms get two threads a core, which would mostly wait for the database.
      System.setProperty("transport.threadFactory.workerThreadSize", "32");
    }
    // By default it gives up on a locked row after 30 attempts, 10 ms apart.
    System.setProperty("client.rm.lock.retryTimes", "1000000");
    TMClient.init("bench", GROUP);
    RMClient.init("bench", GROUP);
    Ledger ledger = Ledger.from(args, 0);
    if (ledger != null && ledger.way() != Ledger.Way.TCC) {
      AutomaticBank.serve(ledger);
    } else if (ledger != null) {
      FencedBank bank = new FencedBank();
      bank.open(ledger);
      serve(bank, bank.confirms);
    } else {
      NoOp noOp = new NoOp();
      serve(noOp, noOp.confirms);
    }
  }

  /** The proxy is a subclass, so the class must not be final, and its constructor takes nothing. */
  private static void serve(Sides handlers, LongAdder confirms)
      throws IOException, InterruptedException {
    Sides sides = ProxyUtil.createProxy(handlers);
    Application.serve(() -> transfer(sides), confirms::sum);
  }

  /** A commit returns once the coordinator has called both Confirms. */
  private static void transfer(Sides sides) throws TransactionException, SQLException {
    GlobalTransaction transaction = GlobalTransactionContext.createNew();
    transaction.begin();
    sides.out(null, Ledger.payer(), Ledger.AMOUNT);
    sides.in(null, Ledger.payee(), Ledger.AMOUNT);
    transaction.commit();
  }
}
