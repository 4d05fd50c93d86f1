package io.entente.examples.canary.demo;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.entente.examples.bank.Bank;
import io.entente.examples.bank.Transfer;
import io.entente.examples.bank.audit.AuditedBank;
import io.entente.examples.bank.audit.OutcomeTally;
import io.entente.protocol.Reason;
import io.entente.sdk.Entente;
import io.entente.sdk.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Tellers who move money between the accounts of one bank, until they are closed. */
final class TransferTraffic implements AutoCloseable {
  private static final int CALLERS = 4;
  private static final long PAUSE_MS = 10;

  final OutcomeTally tally = new OutcomeTally();

  /** The transfers that have ended, in that order. */
  private final List<FinishedTransfer> ended = new ArrayList<>();

  private final ExecutorService threads = Executors.newFixedThreadPool(CALLERS);
  private final List<CompletableFuture<Void>> callers = new ArrayList<>();
  private final AtomicInteger numbers = new AtomicInteger();
  private volatile boolean closed;

  /** A transfer, and whether a failure has rolled it back. */
  record FinishedTransfer(int number, String xid, String account, boolean failed) {}

  TransferTraffic(Entente entente, AuditedBank audited) {
    for (int i = 0; i < CALLERS; i++) {
      callers.add(CompletableFuture.runAsync(() -> makeTransfers(entente, audited), threads));
    }
  }

  private void makeTransfers(Entente entente, AuditedBank audited) {
    while (!closed) {
      int number = numbers.incrementAndGet();
      SplittableRandom random = new SplittableRandom(number);
      Bank bank = audited.bank();
      String from = audited.account(1 + random.nextInt(AuditedBank.ACCOUNTS));
      String to = audited.account(1 + random.nextInt(AuditedBank.ACCOUNTS));
      Transfer transfer =
          new Transfer("transfer-" + number, bank, from, bank, to, 1 + random.nextInt(20));
      Outcome outcome =
          entente
              .tcc(transfer.id())
              .label("account", from)
              .branch("out", bank.debit(), new Bank.Entry(from, transfer.amount()))
              .branch("in", bank.credit(), new Bank.Entry(to, transfer.amount()))
              .run();
      tally.add(transfer, outcome);
      boolean failed =
          outcome instanceof Outcome.RolledBack back
              && back.reason().code() != Reason.Code.REJECTED;
      synchronized (this) {
        ended.add(new FinishedTransfer(number, transfer.id(), from, failed));
        notifyAll();
      }
      LockSupport.parkNanos(MILLISECONDS.toNanos(PAUSE_MS));
    }
  }

  /** Waits for so many transfers that start from now on, and returns them. */
  synchronized List<FinishedTransfer> watch(int count) throws InterruptedException {
    int started = numbers.get();
    while (true) {
      List<FinishedTransfer> later =
          ended.stream().filter(each -> each.number > started).limit(count).toList();
      if (later.size() == count) {
        return later;
      }
      callers.stream().filter(CompletableFuture::isDone).forEach(CompletableFuture::join);
      wait(1000);
    }
  }

  @Override
  public void close() {
    closed = true;
    threads.shutdown();
    callers.forEach(CompletableFuture::join);
  }
}
