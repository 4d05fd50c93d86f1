package io.entente.undo.internal.record.statement;

import static java.util.Objects.requireNonNull;

import io.entente.undo.internal.record.local.RecordedTransaction;
import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.RowReader;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.sql.SqlBuilder;
import io.entente.undo.internal.sql.SqlFragment;
import io.entente.undo.internal.sql.SqlRefusals;
import io.entente.undo.internal.sql.SqlSyntax;
import io.entente.undo.internal.sql.StatementShape;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Runs a write so that it gives what the user has asked for, and what the undo log needs. */
public record WriteExecutor(StatementContext context, Table table, SqlFragment returning) {
  /** Gives these columns of the written rows, where the database can. */
  public WriteResult write(SqlBuilder write, List<Column> wanted) throws SQLException {
    StatementShape shape = context.parsed().shape();
    boolean keyed =
        context.request().keys() != null
            && !(shape instanceof StatementShape.Modify modify && modify.deletes());
    boolean able = context.dialect().returnsRows(shape);
    if (!able && !returning.isEmpty()) {
      throw SqlRefusals.because("this database has no RETURNING for it");
    } else if (!able
        || (wanted.isEmpty()
            && returning.isEmpty()
            && (!keyed || context.isOn(SqlSyntax.Family.MYSQL)))) {
      return plain(write, keyed, false);
    }
    // On PostgreSQL the other tables of a join have columns too.
    String qualifier =
        shape instanceof StatementShape.Modify modify && modify.join() != null
            ? shape.targets().get(0).qualifier() + "."
            : "";
    List<SqlBuilder> list =
        Stream.of(
                returning.isEmpty() ? SqlBuilder.of(keyed ? keys() : "") : context.sql(returning),
                SqlBuilder.of(Row.select(wanted, qualifier, 0)))
            .filter(part -> !part.text().isEmpty())
            .toList();
    return query(context.dialect().returning(write, SqlBuilder.join(", ", list)), wanted, keyed);
  }

  /** For MySQL, where the rows must be found afterwards, unless the user has a RETURNING. */
  public WriteResult writeToTrace(SqlBuilder write, List<Column> wanted) throws SQLException {
    return returning.isEmpty()
        ? plain(write, context.request().keys() != null, true)
        : write(write, wanted);
  }

  /** Runs a write whose last columns are these. */
  public WriteResult query(SqlBuilder write, List<Column> wanted, boolean keyed)
      throws SQLException {
    PreparedStatement statement = context.scrollable(write);
    try {
      if (!context.isOn(SqlSyntax.Family.MYSQL)) {
        statement.setMaxRows(RowReader.MAX_ROWS + 1);
      }
      execute(statement);
      ResultSet given = statement.getResultSet();
      int shown = given.getMetaData().getColumnCount() - wanted.size();
      List<Row> rows = SqlBuilder.all(given, row -> Row.read(row, shown, wanted));
      requireFew(rows.size());
      given.beforeFirst();
      if (shown == 0) {
        statement.close();
      }
      return new WriteResult(
          new UserResult(rows.size(), shown == 0 ? null : given, wanted.size(), keyed, statement),
          rows,
          BigDecimal.ZERO);
    } catch (SQLException | RuntimeException e) {
      statement.close();
      throw e;
    }
  }

  public static void requireFew(long written) throws SQLException {
    if (written > RowReader.MAX_ROWS) {
      throw new SQLException(
          "the statement has written more than "
              + RowReader.MAX_ROWS
              + " rows, which is the limit, so the local transaction has been rolled back",
          "54000");
    }
  }

  private WriteResult plain(SqlBuilder write, boolean keyed, boolean numbered) throws SQLException {
    Connection connection = context.local().connection;
    PreparedStatement statement =
        context.setUp(
            keyed || numbered
                ? connection.prepareStatement(write.text(), Statement.RETURN_GENERATED_KEYS)
                : connection.prepareStatement(write.text()),
            write);
    try {
      execute(statement);
      // Unlike LAST_INSERT_ID(), the driver's answer is always this statement's.
      BigDecimal firstId = numbered ? firstId(statement) : BigDecimal.ZERO;
      UserResult results =
          new UserResult(
              statement.getUpdateCount(),
              keyed ? statement.getGeneratedKeys() : null,
              0,
              true,
              statement);
      if (!keyed) {
        statement.close();
      }
      return new WriteResult(results, null, firstId);
    } catch (SQLException | RuntimeException e) {
      statement.close();
      throw e;
    }
  }

  private static BigDecimal firstId(Statement statement) throws SQLException {
    try (ResultSet ids = statement.getGeneratedKeys()) {
      return ids.next() ? ids.getBigDecimal(1) : BigDecimal.ZERO;
    }
  }

  /**
   * A statement that the database has refused has written nothing. After any other failure it may
   * have.
   */
  private void execute(PreparedStatement statement) throws SQLException {
    RecordedTransaction local = context.local();
    // On H2 the write is inside a query, and a query that fails is not rolled back.
    Savepoint mark =
        context.isOn(SqlSyntax.Family.H2) ? local.connection.setSavepoint("entente_write") : null;
    local.setUnrecorded(true);
    try {
      statement.execute();
    } catch (SQLException e) {
      if (mark != null && !context.dialect().hasRolledBack(e)) {
        local.connection.rollback(mark);
      }
      local.setUnrecorded(!context.dialect().hasRefused(e));
      throw e;
    }
  }

  private String keys() throws SQLException {
    List<String> names = new ArrayList<>();
    for (Object key : requireNonNull(context.request().keys())) {
      boolean known =
          key instanceof Integer number && number >= 1 && number <= table.columns().size();
      names.add(
          (known ? table.columns().get((Integer) key - 1) : table.require(key.toString()))
              .quoted());
    }
    return names.isEmpty() ? context.dialect().generatedKeys(table) : String.join(", ", names);
  }
}
