package io.entente.examples.batch;

import io.entente.sdk.Branch;
import io.entente.sdk.KeyRange;
import io.entente.sdk.RangeTask;
import io.entente.sdk.Resource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** Credits a day's interest. Nothing here guards against running twice: the barrier does. */
public class Interest implements RangeTask<Interest.Rate, Long> {
  public static final Resource<Rate, Long> TASK =
      Resource.of("accounts.interest", Rate.class, Long.class);

  private static final int STEP = 500;
  private static final String POST =
      "INSERT INTO posting SELECT id, balance * ? / 10000 FROM account WHERE id BETWEEN ? AND ?";
  private static final String CREDIT =
      "UPDATE account SET balance = balance + balance * ? / 10000 WHERE id BETWEEN ? AND ?";

  /** The interest for one day. */
  public record Rate(int basisPoints) {}

  @Override
  public KeyRange keys(Branch branch, Rate rate) throws SQLException {
    try (Statement sql = branch.local(Connection.class).createStatement();
        ResultSet keys = sql.executeQuery("SELECT MIN(id), MAX(id) FROM account")) {
      keys.next();
      return keys.getObject(1) == null
          ? KeyRange.EMPTY
          : new KeyRange(keys.getLong(1), keys.getLong(2));
    }
  }

  /** Returns how many accounts it has credited. */
  @Override
  public Long run(Branch branch, Rate rate, KeyRange part) throws SQLException {
    long credited = 0;
    for (long first = part.first(); first <= part.last(); first += STEP) {
      KeyRange step = new KeyRange(first, Math.min(first + STEP - 1, part.last()));
      credited += credit(branch, rate, step);
      branch.progress(step.last() - part.first() + 1, part.last() - part.first() + 1);
    }
    return credited;
  }

  protected int credit(Branch branch, Rate rate, KeyRange accounts) throws SQLException {
    int credited = 0;
    for (String statement : List.of(POST, CREDIT)) {
      try (PreparedStatement sql = branch.local(Connection.class).prepareStatement(statement)) {
        sql.setInt(1, rate.basisPoints());
        sql.setLong(2, accounts.first());
        sql.setLong(3, accounts.last());
        credited = sql.executeUpdate();
      }
    }
    return credited;
  }
}
