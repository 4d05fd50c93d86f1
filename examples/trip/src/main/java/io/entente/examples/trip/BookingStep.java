package io.entente.examples.trip;

import io.entente.sdk.Branch;
import io.entente.sdk.Rejected;
import io.entente.sdk.Step;
import java.sql.SQLException;

/** Sells seats or rooms, and takes them back if the trip falls through. */
final class BookingStep implements Step<Trip.Wish, Trip.Booking> {
  @Override
  public Trip.Booking run(Branch branch, Trip.Wish wish) throws SQLException {
    if (!BranchSql.update(
        branch, "UPDATE offer SET free = free - 1 WHERE name = ? AND free > 0", wish.offer())) {
      throw new Rejected(wish.offer() + " is full");
    }
    return new Trip.Booking(
        wish.offer(),
        BranchSql.number(branch, "SELECT price FROM offer WHERE name = ?", wish.offer()));
  }

  @Override
  public void compensate(Branch branch, Trip.Wish wish, Trip.Booking booking) throws SQLException {
    BranchSql.update(branch, "UPDATE offer SET free = free + 1 WHERE name = ?", booking.offer());
  }
}
