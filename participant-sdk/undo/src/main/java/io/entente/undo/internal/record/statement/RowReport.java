package io.entente.undo.internal.record.statement;

import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.RowReader;
import io.entente.undo.internal.sql.SqlBuilder;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Lets a write on MySQL, which has no RETURNING, tell of its rows. An assignment sets a column to
 * itself, and adds an entry to a variable.
 */
public record RowReport(RowReader access, String qualifier) {
  private static final String VARIABLE = "@entente_met";

  /** The entry that gives the row's columns, as they are when the assignment's turn comes. */
  public String columns() {
    return Row.encoded(access.dialect(), access.columns(), qualifier);
  }

  /** Empties the report, and gives the assignment that adds to it. An entry may be empty. */
  public SqlBuilder begin(SqlBuilder entry) throws SQLException {
    SqlBuilder.of("SET " + VARIABLE + " = ''").update(access.connection());
    String any =
        qualifier
            + access.table().columns().stream()
                .min(Comparator.comparingInt(RowReport::riskOfSetting))
                .orElseThrow()
                .quoted();
    return SqlBuilder.of(any + " = IF((" + VARIABLE + " := CONCAT(" + VARIABLE + ", ")
        .add(entry)
        .add(", ';')) IS NULL, " + any + ", " + any + ")");
  }

  /** The row of each entry, or null for an empty one. */
  public List<@Nullable Row> read() throws SQLException {
    String report =
        access
            .query(SqlBuilder.of("SELECT COALESCE(" + VARIABLE + ", '!')"), row -> row.getString(1))
            .get(0);
    if (report.equals("!")) {
      throw StatementContext.untraceable(access.table()); // It has grown past the packet limit.
    }
    String[] entries = report.split(";", -1);
    List<@Nullable Row> rows = new ArrayList<>();
    for (int i = 0; i < entries.length - 1; i++) {
      rows.add(entries[i].isEmpty() ? null : Row.decode(entries[i], access.columns()));
    }
    return rows;
  }

  /**
   * MySQL converts the result of an IF, and refuses to set a number that the statement has given
   * out.
   */
  private static int riskOfSetting(Column column) {
    if (column.is(Column.Trait.COMPUTED) || column.is(Column.Trait.ON_UPDATE)) {
      return 3;
    }
    return column.is(Column.Trait.SERIAL)
        ? 1
        : column.isInteger() || column.type().matches("((var)?(char|binary)|decimal)\\(.*") ? 0 : 2;
  }
}
