package io.entente.examples.bank.audit;

import io.entente.examples.bank.Transfer;
import io.entente.sdk.Outcome;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What the callers were told, to hold against the databases afterwards. */
public final class OutcomeTally {
  private final Map<String, Long> moved = new HashMap<>();
  private int committed;
  private int rolledBack;
  private int unknown;

  public synchronized void add(Transfer transfer, Outcome outcome) {
    if (outcome instanceof Outcome.Committed) {
      committed++;
      moved.merge(transfer.fromAccount(), -transfer.amount(), Long::sum);
      moved.merge(transfer.toAccount(), transfer.amount(), Long::sum);
    } else if (outcome instanceof Outcome.RolledBack) {
      rolledBack++;
    } else {
      unknown++;
    }
  }

  public synchronized int count() {
    return committed + rolledBack + unknown;
  }

  public synchronized int committed() {
    return committed;
  }

  public synchronized boolean hasBothOutcomes() {
    return committed > 0 && rolledBack > 0;
  }

  /** Lists what is wrong with the accounts, which must be exactly as the callers were told. */
  public synchronized List<String> audit(
      Map<String, AuditedBank.Sums> accounts, long openingTotal) {
    List<String> problems = new ArrayList<>();
    long total = accounts.values().stream().mapToLong(AuditedBank.Sums::balance).sum();
    if (total != openingTotal) {
      problems.add("the total is " + total + ", and was " + openingTotal);
    }
    if (unknown > 0) {
      problems.add(unknown + " callers never heard an outcome");
    }
    accounts.forEach(
        (id, sums) -> {
          AuditedBank.Sums expected =
              new AuditedBank.Sums(AuditedBank.OPENING_BALANCE + moved.getOrDefault(id, 0L), 0, 0);
          if (!sums.equals(expected)) {
            problems.add(id + " has " + sums + ", and should have " + expected);
          }
        });
    return problems;
  }

  @Override
  public synchronized String toString() {
    return committed + " committed, " + rolledBack + " rolled back";
  }
}
