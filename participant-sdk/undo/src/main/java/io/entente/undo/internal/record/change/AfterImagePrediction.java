package io.entente.undo.internal.record.change;

import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.sql.SqlBuilder;
import io.entente.undo.internal.sql.SqlSyntax;
import io.entente.undo.internal.sql.StatementShape;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The rows as an UPDATE will leave them, worked out by the query that images them. On MySQL, which
 * has no RETURNING, that saves reading them again. It covers constants and plain arithmetic, and
 * holds only if each result is one that its column stores as it is.
 */
final class AfterImagePrediction {
  /** Names, numbers, parameters and operators, with no call, variable, string or comment. */
  private static final Pattern ARITHMETIC =
      Pattern.compile("(?!.*([\\w`]\\s*\\(|--))[\\w`.?+*\\-()\\s]+", Pattern.DOTALL);

  private static final Pattern DECIMAL = Pattern.compile("decimal\\((\\d+),(\\d+)\\)");
  private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?");
  private static final Pattern PLAIN_TEXT = Pattern.compile("[A-Za-z][ -~]*");
  private static final Pattern AFTER_NAME = Pattern.compile("\\W.*");
  private static final Map<String, Integer> BITS =
      Map.of("tinyint", 8, "smallint", 16, "mediumint", 24, "int", 32, "bigint", 64);

  private final Map<String, @Nullable String> constants = new HashMap<>();
  private final List<Column> computed = new ArrayList<>();
  private final SqlBuilder list = new SqlBuilder();
  private final List<Row> rows = new ArrayList<>();
  private boolean holds;

  AfterImagePrediction(TableChange change) throws SQLException {
    Table table = change.table;
    holds =
        change.context.isOn(SqlSyntax.Family.MYSQL)
            && !change.shape.deletes()
            && !change.shape.ignores()
            && !table.keyless()
            && !table.triggered()
            && table.columns().stream()
                .noneMatch(
                    column ->
                        column.is(Column.Trait.ON_UPDATE) || column.is(Column.Trait.COMPUTED));
    for (int i = 0; i < change.set.size() && holds; i++) {
      holds = add(change, i);
    }
  }

  private boolean add(TableChange change, int index) throws SQLException {
    Column column = change.set.get(index);
    List<Column> earlier = change.set.subList(0, index);
    StatementShape.Value value = change.assignments.get(index).value();
    if (value == null
        || earlier.contains(column)
        || change.table.key().contains(column)
        || Cascades.follow(change.table, column)) {
      return false;
    }
    String constant = change.context.constant(value);
    if (constant != null && !column.isInteger() && !DECIMAL.matcher(column.type()).matches()) {
      // A number in the SQL may lose its leading zeros, and a character set may lack other
      // characters.
      constants.put(column.name(), constant);
      return column.type().startsWith("varchar")
          && column.keeps(constant)
          && PLAIN_TEXT.matcher(constant).matches();
    }
    computed.add(column);
    list.add(", CAST((").add(change.context.sql(value.text())).add(") + 0 AS CHAR)");
    return (column.isInteger() || DECIMAL.matcher(column.type()).matches())
        && ARITHMETIC.matcher(value.text().text()).matches()
        && value.repeatable()
        && Collections.disjoint(value.names(), List.of("select", "default"))
        && earlier.stream()
            .noneMatch(each -> value.names().contains(each.name().toLowerCase(Locale.ROOT)));
  }

  /** The further columns of the query, each after a comma. */
  SqlBuilder list() {
    return holds ? list : new SqlBuilder();
  }

  /** Takes a row's image, and reads those columns, which come after so many others. */
  void read(Row before, ResultSet from, int skipped) throws SQLException {
    Map<String, @Nullable String> after = new LinkedHashMap<>(before.values());
    after.putAll(constants);
    for (int i = 0; i < computed.size() && holds; i++) {
      String stored = stored(computed.get(i), from.getString(skipped + i + 1));
      after.put(computed.get(i).name(), stored);
      holds = stored != null;
    }
    rows.add(new Row(after));
  }

  /** The column's text for a number, or null if it would have to round or to cut that. */
  private static @Nullable String stored(Column column, @Nullable String text) {
    if (text == null || !NUMBER.matcher(text).matches()) {
      return null;
    }
    BigDecimal number = new BigDecimal(text);
    Matcher decimal = DECIMAL.matcher(column.type());
    int scale = decimal.matches() ? Integer.parseInt(decimal.group(2)) : 0;
    if (number.scale() > scale) {
      return null;
    }
    number = number.setScale(scale);
    boolean unsigned = column.type().endsWith("unsigned");
    boolean fits =
        decimal.matches()
            ? number.precision() <= Integer.parseInt(decimal.group(1))
            : number.toBigInteger().bitLength() + (unsigned ? 0 : 1)
                    <= BITS.getOrDefault(AFTER_NAME.matcher(column.type()).replaceFirst(""), 0)
                && (!unsigned || number.signum() >= 0);
    return fits ? number.toPlainString() : null;
  }

  /** Null if they must be read. */
  @Nullable List<Row> rows() {
    return holds ? rows : null;
  }
}
