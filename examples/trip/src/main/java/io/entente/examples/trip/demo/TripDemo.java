package io.entente.examples.trip.demo;

import io.entente.examples.processes.CoordinatorProcess;
import io.entente.examples.processes.DemoWorkspace;
import io.entente.examples.trip.Trip;
import io.entente.examples.trip.TripServices;
import io.entente.sdk.Entente;
import io.entente.sdk.Outcome;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcDataSource;

/** Books three trips: one succeeds, one is compensated, and one recovers forwards. */
public final class TripDemo {
  private final DataSource flights =
      database(
          "flights",
          "CREATE TABLE offer (name VARCHAR, price INT, free INT) AS VALUES ('LIS-1', 300, 10)");
  private final DataSource hotels =
      database(
          "hotels",
          "CREATE TABLE offer (name VARCHAR, price INT, free INT) AS VALUES ('harbour', 450, 10)");
  private final DataSource payments =
      database(
          "payments",
          "CREATE TABLE card (holder VARCHAR, credit INT) AS VALUES ('T-1', 1000), ('T-2', 100),"
              + " ('T-3', 1000)");
  private final DataSource mail =
      database("mail", "CREATE TABLE mail (recipient VARCHAR, body VARCHAR)");

  private TripDemo() throws SQLException {}

  public static void main(String[] args) throws IOException, SQLException {
    if (args.length > 0) {
      System.err.println("demo: trip takes no flags");
      System.exit(2);
    }
    System.exit(new TripDemo().run(new DemoWorkspace("trip")) ? 0 : 1);
  }

  private boolean run(DemoWorkspace workspace) throws IOException, SQLException {
    boolean told;
    System.out.println("Starting a coordinator and four services, each with its own database.");
    try (CoordinatorProcess coordinator = workspace.coordinator();
        Entente services = Entente.connect(coordinator.address(), "services");
        Entente agency =
            Entente.builder(coordinator.address(), "agency")
                .phaseTwoWait(Duration.ofSeconds(1))
                .connect()) {
      TripServices.serveFlights(services, flights);
      TripServices.serveHotels(services, hotels);
      TripServices.servePayments(services, payments);
      TripServices.serveMail(services, mail);

      System.out.println("\n1. Flight and hotel in parallel, the payment, and the mail");
      told = book(agency, 1) instanceof Outcome.Committed;
      System.out.println("\n2. The card is declined, so flight and hotel are compensated");
      told &= book(agency, 2) instanceof Outcome.RolledBack;
      System.out.println(
          "\n3. Mail fails after the payment, which cannot be undone, so the saga goes forwards");
      execute(mail, "ALTER TABLE mail ADD CONSTRAINT outage CHECK (FALSE) NOCHECK");
      told &= book(agency, 3) instanceof Outcome.Committed committed && !committed.finished();
      System.out.println("   Mail is mended, and the coordinator's next attempt gets through.");
      execute(mail, "ALTER TABLE mail DROP CONSTRAINT outage");
      coordinator.awaitNoneOpen();
      System.out.println("   " + agency.outcome("trip-3").orElseThrow());
    }
    System.out.println("\n4. The audit, from the four databases");
    boolean holds =
        Stream.of(
                told,
                audit("free seats", flights, "SELECT free FROM offer", "8"),
                audit("free rooms", hotels, "SELECT free FROM offer", "8"),
                audit(
                    "credit",
                    payments,
                    "SELECT credit FROM card ORDER BY holder",
                    "250",
                    "100",
                    "250"),
                audit(
                    "mails",
                    mail,
                    "SELECT body FROM mail ORDER BY body",
                    "trip-1 is booked for 750",
                    "trip-3 is booked for 750"))
            .allMatch(Boolean::booleanValue);
    System.out.println(
        holds
            ? "   Two trips are booked, paid and confirmed once, and the other left nothing behind."
            : "   WRONG: the outcomes or the data are not as they should be.");
    workspace.suggest("tx list", "tx show trip-2", "tx show trip-3");
    return holds;
  }

  private static Outcome book(Entente agency, int number) {
    Outcome outcome = new Trip("trip-" + number, "T-" + number, "LIS-1", "harbour").book(agency);
    System.out.println("   " + outcome);
    return outcome;
  }

  private static boolean audit(String what, DataSource database, String query, String... expected)
      throws SQLException {
    List<String> found = new ArrayList<>();
    try (Connection connection = database.getConnection();
        Statement sql = connection.createStatement();
        ResultSet rows = sql.executeQuery(query)) {
      while (rows.next()) {
        found.add(rows.getString(1));
      }
    }
    System.out.println("   " + what + ": " + String.join(", ", found));
    return found.equals(List.of(expected));
  }

  private static DataSource database(String name, String contents) throws SQLException {
    JdbcDataSource database = new JdbcDataSource();
    database.setURL("jdbc:h2:mem:" + name + ";DB_CLOSE_DELAY=-1");
    execute(database, contents);
    return database;
  }

  private static void execute(DataSource database, String statement) throws SQLException {
    try (Connection connection = database.getConnection();
        Statement sql = connection.createStatement()) {
      sql.execute(statement);
    }
  }
}
