package io.entente.undo.internal.schema;

import io.entente.undo.internal.sql.ParameterBinding;
import java.math.BigDecimal;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a column's values are read, kept as text, and written back. The names are the stored format.
 */
public enum ValueFormat {
  /** The database's own text for the value. */
  TEXT,
  /** Decimal digits, which must not be compared as text or as a double. */
  NUMBER,
  /** Hexadecimal digits. */
  BYTES,
  /** An array: each element as its length, a colon and its text, or as a minus for NULL. */
  LIST;

  @Nullable String read(ResultSet row, int index) throws SQLException {
    if (this == BYTES) {
      byte[] bytes = row.getBytes(index);
      return bytes == null ? null : HexFormat.of().formatHex(bytes);
    } else if (this == LIST) {
      Array array = row.getArray(index);
      return array == null
          ? null
          : Stream.of((Object[]) array.getArray())
              .map(each -> each == null ? "-" : each.toString().length() + ":" + each)
              .collect(Collectors.joining());
    }
    return row.getString(index);
  }

  ParameterBinding binding(@Nullable String value) {
    return (statement, index) -> {
      if (value == null || this == TEXT) {
        statement.setString(index, value);
      } else if (this == NUMBER) {
        statement.setBigDecimal(index, new BigDecimal(value));
      } else {
        statement.setObject(
            index, this == BYTES ? HexFormat.of().parseHex(value) : elements(value));
      }
    };
  }

  private static Object[] elements(String list) {
    List<@Nullable String> elements = new ArrayList<>();
    for (int at = 0; at < list.length(); ) {
      if (list.charAt(at) == '-') {
        elements.add(null);
        at++;
      } else {
        int start = list.indexOf(':', at) + 1;
        at = start + Integer.parseInt(list.substring(at, start - 1));
        elements.add(list.substring(start, at));
      }
    }
    return elements.toArray();
  }
}
