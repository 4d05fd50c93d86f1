package io.entente.benchmark.comparison;

import io.entente.benchmark.harness.BenchmarkServer;
import io.entente.benchmark.harness.NoOpHandlers;
import io.entente.benchmark.load.BankDatabase;
import io.entente.benchmark.load.LoadProcess;
import io.entente.benchmark.load.Transfer;
import io.entente.examples.bank.Bank;
import io.entente.sdk.DurableTransaction;
import io.entente.sdk.Entente;
import io.entente.sdk.Resource;
import java.io.IOException;
import java.time.Duration;

/** Entente's application for a durable body of two steps. Its argument is the coordinator. */
public final class DurableApplication {
  private static final Resource<Transfer, Long> BODY =
      Resource.of("bench.transfer", Transfer.class, Long.class);

  private DurableApplication() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    try (Entente entente = BenchmarkServer.connect(args[0])) {
      NoOpHandlers handlers = new NoOpHandlers(entente);
      entente.serve(BODY, DurableApplication::transfer);
      LoadProcess.serve(
          () -> {
            Transfer transfer = Transfer.random(BankDatabase.ACCOUNTS);
            transfer.requireResult(
                entente.durable(entente.newXid(), BODY, transfer).run(Duration.ofMinutes(1)));
          },
          handlers::effects);
    }
  }

  private static Long transfer(DurableTransaction tx, Transfer transfer) {
    return tx.call("out", NoOpHandlers.STEP, new Bank.Entry(transfer.payer(), transfer.amount()))
        + tx.call("in", NoOpHandlers.STEP, new Bank.Entry(transfer.payee(), transfer.amount()));
  }
}
