package io.entente.examples.batch;

import io.entente.sdk.Action;
import io.entente.sdk.Branch;
import io.entente.sdk.Resource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Notes how many accounts the day's parts have credited. */
public final class InterestSummary implements Action<@Nullable Void, Long> {
  public static final Resource<Void, Long> TASK =
      Resource.of("accounts.summary", Void.class, Long.class);

  @Override
  public Long run(Branch branch, @Nullable Void none) throws SQLException {
    long credited =
        branch.resultsOf("interest", Interest.TASK).stream().mapToLong(part -> part).sum();
    try (PreparedStatement sql =
        branch.local(Connection.class).prepareStatement("INSERT INTO summary VALUES (?, ?)")) {
      sql.setString(1, branch.dueAt().orElseThrow().toString());
      sql.setLong(2, credited);
      sql.executeUpdate();
    }
    return credited;
  }
}
