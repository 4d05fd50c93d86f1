package io.entente.undo.internal.schema;

import io.entente.undo.internal.sql.SqlBuilder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Sets the stored settings until the end of the transaction, or until others take their place. */
final class PostgreSqlUndoSession implements UndoDialect.UndoSession {
  private final UndoDialect dialect;
  private final Connection connection;
  private List<String> current = List.of();

  /** The names and values that the named settings had before. */
  private List<String> replaced = List.of();

  PostgreSqlUndoSession(UndoDialect dialect, Connection connection) {
    this.dialect = dialect;
    this.connection = connection;
  }

  @Override
  public void prepare(Table table, List<String> settings) throws SQLException {
    if (settings.equals(current)) {
      return;
    }
    close();
    List<String> pairs =
        new ArrayList<>(settings.subList(PostgreSqlDialect.SETTINGS.size(), settings.size()));
    if (!pairs.isEmpty()) {
      replaced =
          dialect.settings(
              connection,
              IntStream.range(0, pairs.size() / 2).mapToObj(i -> pairs.get(2 * i)).toList());
    }
    IntStream.range(0, PostgreSqlDialect.SETTINGS.size())
        .forEach(i -> pairs.addAll(List.of(PostgreSqlDialect.SETTINGS.get(i), settings.get(i))));
    set(pairs);
    current = settings;
  }

  /** The barrier's own tables may be closed to a tenant's role. */
  @Override
  public void close() throws SQLException {
    if (!replaced.isEmpty()) {
      set(replaced);
    }
    replaced = List.of();
    current = List.of();
  }

  private void set(List<String> pairs) throws SQLException {
    SqlBuilder.of(
            "SELECT "
                + String.join(
                    ", ", Collections.nCopies(pairs.size() / 2, "set_config(?, ?, true)")),
            pairs.toArray(String[]::new))
        .query(connection, row -> true);
  }
}
