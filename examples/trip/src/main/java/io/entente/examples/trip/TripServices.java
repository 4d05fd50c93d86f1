package io.entente.examples.trip;

import io.entente.jdbc.JdbcBarrier;
import io.entente.sdk.Branch;
import io.entente.sdk.Entente;
import io.entente.sdk.Rejected;
import java.sql.SQLException;
import javax.sql.DataSource;

/** The four services. Each has its own database, and would have its own process. */
public final class TripServices {
  private TripServices() {}

  public static void serveFlights(Entente entente, DataSource database) {
    entente.serve(Trip.FLIGHT, new BookingStep(), JdbcBarrier.of(database));
  }

  public static void serveHotels(Entente entente, DataSource database) {
    entente.serve(Trip.HOTEL, new BookingStep(), JdbcBarrier.of(database));
  }

  public static void servePayments(Entente entente, DataSource database) {
    entente.serve(Trip.PAY, TripServices::charge, JdbcBarrier.of(database));
  }

  public static void serveMail(Entente entente, DataSource database) {
    entente.serve(Trip.MAIL, TripServices::confirm, JdbcBarrier.of(database));
  }

  private static long charge(Branch branch, String traveller) throws SQLException {
    long total =
        branch.resultOf("flight", Trip.FLIGHT).price()
            + branch.resultOf("hotel", Trip.HOTEL).price();
    if (!BranchSql.update(
        branch,
        "UPDATE card SET credit = credit - ? WHERE holder = ? AND credit >= ?",
        total,
        traveller,
        total)) {
      throw new Rejected("the card was declined for " + total);
    }
    return total;
  }

  private static String confirm(Branch branch, String traveller) throws SQLException {
    String text = branch.xid() + " is booked for " + branch.resultOf("pay", Trip.PAY);
    BranchSql.update(branch, "INSERT INTO mail VALUES (?, ?)", traveller, text);
    return text;
  }
}
