package io.entente.benchmark.harness;

import io.entente.benchmark.load.BankDatabase;
import io.entente.examples.bank.Bank;
import io.entente.sdk.Entente;
import io.entente.sdk.Outcome;
import io.entente.sdk.Resource;
import io.entente.sdk.TccPlan;

/** The benchmark's transaction: two TCC branches, each with the input of a transfer. */
public record TransferClient(
    Entente entente, Resource<Bank.Entry, ?> out, Resource<Bank.Entry, ?> in, int payees) {
  public TransferClient(Entente entente, Resource<Bank.Entry, ?> out, Resource<Bank.Entry, ?> in) {
    this(entente, out, in, BankDatabase.ACCOUNTS);
  }

  public TccPlan plan() {
    return entente
        .tcc()
        .branch("out", out, new Bank.Entry(BankDatabase.payer(), BankDatabase.AMOUNT))
        .branch("in", in, new Bank.Entry(BankDatabase.payee(payees), BankDatabase.AMOUNT));
  }

  public void submit() {
    requireFinished(plan().run());
  }

  /** An open transaction whose caller runs each Try. */
  public void runOpen() {
    entente.inTransaction(
        entente.newXid(),
        tx -> {
          tx.callLocal("out", out, new Bank.Entry(BankDatabase.payer(), BankDatabase.AMOUNT));
          return tx.callLocal(
              "in", in, new Bank.Entry(BankDatabase.payee(payees), BankDatabase.AMOUNT));
        });
  }

  public static void requireFinished(Outcome outcome) {
    if (!(outcome instanceof Outcome.Committed committed) || !committed.finished()) {
      throw new IllegalStateException(outcome.toString());
    }
  }
}
