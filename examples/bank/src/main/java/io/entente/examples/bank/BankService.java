package io.entente.examples.bank;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import io.entente.jdbc.JdbcBarrier;
import io.entente.sdk.Barrier;
import io.entente.sdk.DataLoss;
import io.entente.sdk.Entente;
import io.entente.sdk.EntenteException;
import java.util.Set;

/** One bank's process. Arguments: its name and the coordinator. BANK_JDBC_URL is its database. */
public final class BankService {
  private BankService() {}

  public static void main(String[] args) {
    Bank bank = new Bank(args[0]);
    HikariDataSource database = new HikariDataSource();
    database.setJdbcUrl(requireNonNull(System.getenv("BANK_JDBC_URL"), "BANK_JDBC_URL"));

    Entente entente = Entente.connect(args[1], bank.name());
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  entente.close();
                  database.close();
                }));
    // The demo's H2 files would not survive a power cut. A real database has no such excuse.
    Set<DataLoss> accepted =
        database.getJdbcUrl().startsWith("jdbc:h2:") ? Set.of(DataLoss.ON_CRASH) : Set.of();
    Barrier barrier = JdbcBarrier.of(database, accepted);
    try {
      entente.serve(bank.debit(), new Debit(), barrier);
      entente.serve(bank.credit(), new Credit(), barrier);
    } catch (EntenteException e) {
      System.err.println(e.getMessage());
      System.exit(1);
    }
    System.out.println(bank.name() + " is open");
  }
}
