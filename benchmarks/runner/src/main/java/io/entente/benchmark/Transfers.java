package io.entente.benchmark;

import io.entente.benchmark.load.Ledger;
import io.entente.examples.bank.Bank;
import io.entente.sdk.Entente;
import io.entente.sdk.Outcome;
import io.entente.sdk.Resource;
import io.entente.sdk.TccPlan;

/** The benchmark's transaction: two TCC branches, each with the input of a transfer. */
record Transfers(Entente entente, Resource<Bank.Entry, ?> out, Resource<Bank.Entry, ?> in) {
  TccPlan plan() {
    return entente
        .tcc()
        .branch("out", out, new Bank.Entry(Ledger.payer(), Ledger.AMOUNT))
        .branch("in", in, new Bank.Entry(Ledger.payee(), Ledger.AMOUNT));
  }

  void submit() {
    requireFinished(plan().run());
  }

  /** An open transaction whose caller runs each Try. */
  void runOpen() {
    entente.inTransaction(
        entente.newXid(),
        tx -> {
          tx.callLocal("out", out, new Bank.Entry(Ledger.payer(), Ledger.AMOUNT));
          return tx.callLocal("in", in, new Bank.Entry(Ledger.payee(), Ledger.AMOUNT));
        });
  }

  static void requireFinished(Outcome outcome) {
    if (!(outcome instanceof Outcome.Committed committed) || !committed.finished()) {
      throw new IllegalStateException(outcome.toString());
    }
  }
}
