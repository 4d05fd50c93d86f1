package io.entente.undo.internal.record;

import static java.util.Objects.requireNonNull;

import io.entente.undo.internal.schema.Access;
import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.sql.Fragment;
import io.entente.undo.internal.sql.Refusal;
import io.entente.undo.internal.sql.Shape;
import io.entente.undo.internal.sql.Sql;
import io.entente.undo.internal.sql.Syntax;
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
record Sending(Context context, Table table, Fragment returning) {
  /** Gives these columns of the written rows, where the database can. */
  Written write(Sql write, List<Column> wanted) throws SQLException {
    Shape shape = context.parsed().shape();
    boolean keyed =
        context.order().keys() != null
            && !(shape instanceof Shape.Modify modify && modify.deletes());
    boolean able = context.dialect().returnsRows(shape);
    if (!able && !returning.isEmpty()) {
      throw Refusal.because("this database has no RETURNING for it");
    } else if (!able
        || (wanted.isEmpty()
            && returning.isEmpty()
            && (!keyed || context.isOn(Syntax.Family.MYSQL)))) {
      return plain(write, keyed, false);
    }
    // On PostgreSQL the other tables of a join have columns too.
    String qualifier =
        shape instanceof Shape.Modify modify && modify.join() != null
            ? shape.targets().get(0).qualifier() + "."
            : "";
    List<Sql> list =
        Stream.of(
                returning.isEmpty() ? Sql.of(keyed ? keys() : "") : context.sql(returning),
                Sql.of(Row.select(wanted, qualifier, 0)))
            .filter(part -> !part.text().isEmpty())
            .toList();
    return query(context.dialect().returning(write, Sql.join(", ", list)), wanted, keyed);
  }

  /** For MySQL, where the rows must be found afterwards, unless the user has a RETURNING. */
  Written writeToTrace(Sql write, List<Column> wanted) throws SQLException {
    return returning.isEmpty()
        ? plain(write, context.order().keys() != null, true)
        : write(write, wanted);
  }

  /** Runs a write whose last columns are these. */
  Written query(Sql write, List<Column> wanted, boolean keyed) throws SQLException {
    PreparedStatement statement = context.scrollable(write);
    try {
      if (!context.isOn(Syntax.Family.MYSQL)) {
        statement.setMaxRows(Access.MAX_ROWS + 1);
      }
      execute(statement);
      ResultSet given = statement.getResultSet();
      int shown = given.getMetaData().getColumnCount() - wanted.size();
      List<Row> rows = Sql.all(given, row -> Row.read(row, shown, wanted));
      requireFew(rows.size());
      given.beforeFirst();
      if (shown == 0) {
        statement.close();
      }
      return new Written(
          new Results(rows.size(), shown == 0 ? null : given, wanted.size(), keyed, statement),
          rows,
          BigDecimal.ZERO);
    } catch (SQLException | RuntimeException e) {
      statement.close();
      throw e;
    }
  }

  static void requireFew(long written) throws SQLException {
    if (written > Access.MAX_ROWS) {
      throw new SQLException(
          "the statement has written more than "
              + Access.MAX_ROWS
              + " rows, which is the limit, so the local transaction has been rolled back",
          "54000");
    }
  }

  private Written plain(Sql write, boolean keyed, boolean numbered) throws SQLException {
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
      Results results =
          new Results(
              statement.getUpdateCount(),
              keyed ? statement.getGeneratedKeys() : null,
              0,
              true,
              statement);
      if (!keyed) {
        statement.close();
      }
      return new Written(results, null, firstId);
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
    Local local = context.local();
    // On H2 the write is inside a query, and a query that fails is not rolled back.
    Savepoint mark =
        context.isOn(Syntax.Family.H2) ? local.connection.setSavepoint("entente_write") : null;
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
    for (Object key : requireNonNull(context.order().keys())) {
      boolean known =
          key instanceof Integer number && number >= 1 && number <= table.columns().size();
      names.add(
          (known ? table.columns().get((Integer) key - 1) : table.require(key.toString()))
              .quoted());
    }
    return names.isEmpty() ? context.dialect().generatedKeys(table) : String.join(", ", names);
  }
}
