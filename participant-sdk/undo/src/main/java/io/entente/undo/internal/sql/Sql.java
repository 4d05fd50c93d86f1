package io.entente.undo.internal.sql;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement that is being put together, with the values of its parameters. */
public final class Sql {
  private final StringBuilder text = new StringBuilder();
  private final List<Binding> bindings = new ArrayList<>();

  /** Reads one row. */
  public interface Reader<T> {
    T read(ResultSet row) throws SQLException;
  }

  /** A statement whose parameters are all text. */
  public static Sql of(String text, String... values) {
    Sql sql = new Sql().add(text);
    for (String value : values) {
      sql.bindings.add((statement, index) -> statement.setString(index, value));
    }
    return sql;
  }

  public Sql add(String more) {
    text.append(more);
    return this;
  }

  /** Adds text with one parameter. */
  public Sql add(String more, Binding value) {
    bindings.add(value);
    return add(more);
  }

  public Sql add(Sql more) {
    bindings.addAll(more.bindings);
    text.append(more.text);
    return this;
  }

  /** Adds a piece of a user's statement, whose values are these. */
  public Sql add(Fragment piece, List<? extends @Nullable Binding> values) throws SQLException {
    for (int index : piece.parameters()) {
      Binding value = index <= values.size() ? values.get(index - 1) : null;
      if (value == null) {
        throw new SQLException("parameter " + index + " has no value", "07001");
      }
      bindings.add(value);
    }
    text.append(' ').append(piece.text()).append(' ');
    return this;
  }

  /** Puts a value in the place of each %s. */
  public static Sql fill(String template, Sql value) {
    Sql all = new Sql();
    String[] parts = template.split("%s", -1);
    for (int i = 0; i < parts.length; i++) {
      all.add(i == 0 ? new Sql() : value).add(parts[i]);
    }
    return all;
  }

  public static Sql join(String separator, List<Sql> parts) {
    Sql all = new Sql();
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
