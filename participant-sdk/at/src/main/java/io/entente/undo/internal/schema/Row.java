package io.entente.undo.internal.schema;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The values of a row, or of its key, by the names of their columns and in their order. */
public record Row(Map<String, @Nullable String> values) {
  /** The list for a SELECT that {@link #read} can take. It has names that no user's column has. */
  public static String select(List<Column> columns, String qualifier, int firstNumber) {
    return IntStream.range(0, columns.size())
        .mapToObj(
            i ->
                columns.get(i).read().replace("%s", qualifier + columns.get(i).quoted())
                    + " AS entente_"
                    + (firstNumber + i))
        .collect(Collectors.joining(", "));
  }

  /** Reads the columns that come after so many others. */
  public static Row read(ResultSet from, int skipped, List<Column> columns) throws SQLException {
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    for (Column column : columns) {
      values.put(column.name(), column.form().read(from, skipped + values.size() + 1));
    }
    return new Row(values);
  }

  public @Nullable String get(Column column) {
    return values.get(column.name());
  }

  public List<@Nullable String> get(List<Column> columns) {
    List<@Nullable String> chosen = new ArrayList<>(columns.size());
    columns.forEach(column -> chosen.add(get(column)));
    return chosen;
  }
}
