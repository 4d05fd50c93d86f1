package io.entente.chaos.workload;

import io.entente.examples.bank.Bank;
import io.entente.examples.bank.Transfer;
import io.entente.examples.processes.ReservedPorts;
import io.entente.sdk.Entente;
import io.entente.sdk.Outcome;
import io.entente.sdk.OutcomeUnknownException;
import io.entente.sdk.Rejected;
import io.entente.sdk.RolledBackException;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Transfers whose two sides are plain SQL, each in its {@link UndoBankService}. */
public final class UndoTransfers implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(5);
  private static final List<String> BANKS = List.of("north", "south", "east");

  private final ReservedPorts ports = new ReservedPorts(BANKS.size());
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  public int port(Bank bank) {
    return ports.get(BANKS.indexOf(bank.name()));
  }

  /**
   * Runs it once, and then asks until its outcome is known. The payee comes first, to be undone.
   */
  public Outcome run(Entente entente, Transfer transfer) {
    try {
      entente
          .open(transfer.id())
          .timeout(TIMEOUT)
          .run(
              tx -> {
                post(tx.xid(), transfer.to(), transfer.toAccount(), transfer.amount());
                return post(tx.xid(), transfer.from(), transfer.fromAccount(), -transfer.amount());
              });
    } catch (RolledBackException | OutcomeUnknownException e) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20)); // A bank may be down.
    }
    for (; ; LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100))) {
      Optional<Outcome> outcome = entente.outcome(transfer.id());
      if (outcome.isEmpty()) {
        return run(entente, transfer);
      } else if (!(outcome.get() instanceof Outcome.Pending)) {
        return outcome.get();
      }
    }
  }

  private boolean post(String xid, Bank bank, String account, long amount)
      throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(
                URI.create("http://127.0.0.1:" + port(bank) + "/" + account + "/" + amount))
            .header("Entente-Xid", xid)
            .timeout(TIMEOUT)
            .POST(HttpRequest.BodyPublishers.noBody())
            .build();
    if (http.send(request, HttpResponse.BodyHandlers.discarding()).statusCode() != 204) {
      throw new Rejected(bank.name() + " has not done it");
    }
    return true;
  }

  @Override
  public void close() {
    ports.close();
  }
}
