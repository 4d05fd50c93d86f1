package io.entente.undo.internal.schema;

import io.entente.undo.internal.sql.StatementShape;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Tells the tables whose statements run as they are: those that hand out ids, which a rollback must
 * not wind back, and temporary ones, which an undo cannot reach. Safe for many threads.
 */
public final class ExemptTables {
  private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(30);
  private static final int MAX_NAMES = 10_000;

  /**
   * A table's name and its sorted columns, as Hibernate, EclipseLink, OpenJPA, Spring's
   * incrementers, Spring Batch and Leaf make them.
   */
  private static final Pattern ID_TABLE =
      Pattern.compile(
          ".*:(next_val|next_hi|next_val,sequence_name|sequence_name,sequence_next_hi_value|seq_count,seq_name|id,sequence_value"
              + "|gen_(key|name),gen_val(ue)?|biz_tag,(description,)?max_id,step(,update_time)?)"
              + "|.*_seq(uence)?:(id|value|id,unique_key)");

  private final UndoDialect dialect;
  private final OrmMappings mappings;
  private final Map<String, Verdict> lasting = new ConcurrentHashMap<>();

  private record Verdict(boolean exempt, long readAt) {}

  public ExemptTables(UndoDialect dialect, OrmMappings mappings) {
    this.dialect = dialect;
    this.mappings = mappings;
  }

  /** Asks for the connection only if it has to read. */
  public boolean include(Supplier<Connection> lent, StatementShape.Target target)
      throws SQLException {
    if (mappings.ignores(target)) {
      return true;
    }
    Verdict verdict = lasting.get(target.name());
    if (verdict == null || System.nanoTime() - verdict.readAt > FRESH_NANOS) {
      Connection connection = lent.get();
      Table.Name name = dialect.find(connection, target.name()).name();
      if (dialect.isTemporary(connection, name)) {
        return true; // On another connection, the name may be a lasting table's.
      }
      String shape =
          dialect.columns(connection, name).stream()
              .filter(column -> !column.is(Column.Trait.INVISIBLE))
              .map(column -> column.name().toLowerCase(Locale.ROOT))
              .sorted()
              .collect(Collectors.joining(",", target.table() + ":", ""));
      verdict = new Verdict(ID_TABLE.matcher(shape).matches(), System.nanoTime());
      if (lasting.size() >= MAX_NAMES) {
        lasting.clear();
      }
      lasting.put(target.name(), verdict);
    }
    return verdict.exempt;
  }
}
