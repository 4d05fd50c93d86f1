package io.entente.undo.internal.sql;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement that is being put together, with the values of its parameters. */
public final class SqlBuilder {
  private final StringBuilder text = new StringBuilder();
  private final List<ParameterBinding> bindings = new ArrayList<>();

  /** Reads one row. */
  public interface Reader<T> {
    T read(ResultSet row) throws SQLException;
  }

  /** A statement whose parameters are all text. */
  public static SqlBuilder of(String text, String... values) {
    SqlBuilder sql = new SqlBuilder().add(text);
    for (String value : values) {
      sql.bindings.add((statement, index) -> statement.setString(index, value));
    }
    return sql;
  }

  public SqlBuilder add(String more) {
    text.append(more);
    return this;
  }

  /** Adds text with one parameter. */
  public SqlBuilder add(String more, ParameterBinding value) {
    bindings.add(value);
    return add(more);
  }

  public SqlBuilder add(SqlBuilder more) {
    bindings.addAll(more.bindings);
    text.append(more.text);
    return this;
  }

  /** Adds a piece of a user's statement, whose values are these. */
  public SqlBuilder add(SqlFragment piece, List<? extends @Nullable ParameterBinding> values)
      throws SQLException {
    for (int index : piece.parameters()) {
      ParameterBinding value = index <= values.size() ? values.get(index - 1) : null;
      if (value == null) {
        throw new SQLException("parameter " + index + " has no value", "07001");
      }
      bindings.add(value);
    }
    text.append(' ').append(piece.text()).append(' ');
    return this;
  }

  /** Puts a value in the place of each %s. */
  public static SqlBuilder fill(String template, SqlBuilder value) {
    SqlBuilder all = new SqlBuilder();
    String[] parts = template.split("%s", -1);
    for (int i = 0; i < parts.length; i++) {
      all.add(i == 0 ? new SqlBuilder() : value).add(parts[i]);
    }
    return all;
  }

  public static SqlBuilder join(String separator, List<SqlBuilder> parts) {
    SqlBuilder all = new SqlBuilder();
    parts.forEach(part -> all.add(all.text.isEmpty() ? "" : separator).add(part));
    return all;
  }

  public String text() {
    return text.toString();
  }

  public void bind(PreparedStatement statement) throws SQLException {
    for (int i = 0; i < bindings.size(); i++) {
      bindings.get(i).bind(statement, i + 1);
    }
  }

  public int update(Connection connection) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(text())) {
      bind(statement);
      return statement.executeUpdate();
    }
  }

  public <T> List<T> query(Connection connection, Reader<T> reader) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(text())) {
      bind(statement);
      try (ResultSet rows = statement.executeQuery()) {
        return all(rows, reader);
      }
    }
  }

  public static <T> List<T> all(ResultSet rows, Reader<T> reader) throws SQLException {
    List<T> all = new ArrayList<>();
    while (rows.next()) {
      all.add(reader.read(rows));
    }
    return all;
  }
}
