package io.entente.benchmark.seata;

import io.entente.benchmark.load.BankDatabase;
import io.entente.benchmark.load.LoadProcess;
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
    BankDatabase bankDatabase = BankDatabase.from(args, 0);
    if (bankDatabase != null && bankDatabase.transferMode() != BankDatabase.TransferMode.TCC) {
      SeataAtBank.serve(bankDatabase);
    } else if (bankDatabase != null) {
      SeataTccBank bank = new SeataTccBank();
      bank.open(bankDatabase);
      serve(bank, bank.confirms, bankDatabase.payees());
    } else {
      SeataNoOpBranches noOp = new SeataNoOpBranches();
      serve(noOp, noOp.confirms, BankDatabase.ACCOUNTS);
    }
  }

  /** The proxy is a subclass, so the class must not be final, and its constructor takes nothing. */
  private static void serve(SeataTransferBranches handlers, LongAdder confirms, int payees)
      throws IOException, InterruptedException {
    SeataTransferBranches branches = ProxyUtil.createProxy(handlers);
    LoadProcess.serve(() -> transfer(branches, payees), confirms::sum);
  }

  /** A commit returns once the coordinator has called both Confirms. */
  private static void transfer(SeataTransferBranches branches, int payees)
      throws TransactionException, SQLException {
    GlobalTransaction transaction = GlobalTransactionContext.createNew();
    transaction.begin();
    branches.out(null, BankDatabase.payer(), BankDatabase.AMOUNT);
    branches.in(null, BankDatabase.payee(payees), BankDatabase.AMOUNT);
    transaction.commit();
  }
}
