package io.entente.jdbc;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.plan.Phase;
import io.entente.sdk.internal.barrier.BarrierStore;
import io.entente.storetest.internal.BarrierDriver;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A barrier on a fresh schema, with a handler that leaves a row for each phase that takes effect.
 */
public final class BarrierFixture implements AutoCloseable {
  static final Json RESULT = Json.of("{\"hold\": \"\u00e9\ud83d\ude00\", \"n\": 1.10}");

  public final HikariDataSource pool;
  final BarrierStore store;

  public BarrierFixture(HikariConfig config) throws Exception {
    pool = new HikariDataSource(config);
    execute("CREATE TABLE effect (note VARCHAR(400))");
    store = anotherInstance();
  }

  BarrierStore anotherInstance() throws Exception {
    BarrierStore another = (BarrierStore) JdbcBarrier.of(pool);
    another.open();
    return another;
  }

  Answer call(String xid, Phase phase) throws Exception {
    return call(store, BarrierDriver.invocation(100, xid, phase), false);
  }

  Answer call(BarrierStore instance, Invocation call, boolean outsideEffects) throws Exception {
    return instance.run(
        call,
        outsideEffects,
        (local, result) -> {
          write(local, call.xid() + " " + call.phase());
          return Answer.done(call.phase().isForward() ? RESULT : null);
        });
  }

  public static void write(Object local, String note) throws SQLException {
    try (PreparedStatement insert =
        ((Connection) local).prepareStatement("INSERT INTO effect VALUES (?)")) {
      insert.setString(1, note);
      insert.executeUpdate();
    }
  }

  public List<String> effects() throws SQLException {
    return column("SELECT note FROM effect");
  }

  List<String> column(String query) throws SQLException {
    try (Connection connection = pool.getConnection();
        Statement sql = connection.createStatement();
        ResultSet rows = sql.executeQuery(query)) {
      List<String> values = new ArrayList<>();
      while (rows.next()) {
        values.add(rows.getString(1));
      }
      return values;
    }
  }

  public void execute(String statement) throws SQLException {
    try (Connection connection = pool.getConnection();
        Statement sql = connection.createStatement()) {
      connection.setAutoCommit(true);
      sql.execute(statement);
    }
  }

  @Override
  public void close() {
    pool.close();
  }

  /** A call as the coordinator sends it, with the result of its Try if that is known. */
  static Invocation invocation(long began, String xid, Phase phase, @Nullable Json result) {
    return new Invocation(
        xid,
        began,
        "b",
        "stock",
        phase,
        !phase.isForward(),
        Json.NULL,
        result,
        Map.of(),
        Map.of(),
        null);
  }
}
