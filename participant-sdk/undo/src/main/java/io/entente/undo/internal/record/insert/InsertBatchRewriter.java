package io.entente.undo.internal.record.insert;

import static java.util.Objects.requireNonNull;

import io.entente.undo.internal.record.statement.StatementRequest;
import io.entente.undo.internal.record.statement.UserResult;
import io.entente.undo.internal.schema.RowReader;
import io.entente.undo.internal.sql.ParameterBinding;
import io.entente.undo.internal.sql.SqlParser;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Joins the entries of a batch of one INSERT into statements of many rows, as MySQL's drivers do
 * under rewriteBatchedStatements. Numbers, failures and speed are then those of the bare batch.
 */
public final class InsertBatchRewriter {
  /** Keeps a statement well below the size that a server takes. */
  private static final long MAX_BYTES = 1 << 21;

  private static final int MAX_PARAMETERS = 65_535;

  /** A statement, and how many entries it stands for. */
  public record Joined(StatementRequest order, int entries) {}

  private InsertBatchRewriter() {}

  /** Gives nothing if the batch is not of that kind. */
  public static List<Joined> join(SqlParser parser, List<StatementRequest> batch)
      throws SQLException {
    if (batch.size() < 2 || batch.stream().anyMatch(request -> !request.prepared())) {
      return List.of();
    }
    StatementRequest first = batch.get(0);
    int width = first.values().size();
    if (batch.stream().anyMatch(request -> request.values().size() != width)
        || parser.withRows(first.sql(), width, 1) == null) {
      return List.of();
    }
    List<Joined> all = new ArrayList<>();
    List<@Nullable ParameterBinding> values = new ArrayList<>();
    long bytes = 0;
    for (int start = 0, i = 0; i < batch.size(); i++) {
      values.addAll(batch.get(i).values());
      bytes +=
          first.sql().length()
              + batch.get(i).values().stream()
                  .mapToLong(value -> value == null ? 0 : value.size())
                  .sum();
      int entries = i + 1 - start;
      if (i == batch.size() - 1
          || bytes > MAX_BYTES
          || entries == RowReader.MAX_ROWS
          || values.size() + width > MAX_PARAMETERS) {
        String sql = requireNonNull(parser.withRows(first.sql(), width, entries));
        all.add(
            new Joined(
                new StatementRequest(
                    sql, true, values, first.keys(), first.timeoutSeconds(), first.maxRows()),
                entries));
        values = new ArrayList<>();
        bytes = 0;
        start = i + 1;
      }
    }
    return all;
  }

  /**
   * The results of the entries. As with the drivers, their counts say only whether any row was
   * written.
   */
  public static List<UserResult> split(UserResult whole, int entries) {
    long count = entries == 1 || whole.count() == 0 ? whole.count() : Statement.SUCCESS_NO_INFO;
    return IntStream.range(0, entries)
        .mapToObj(
            i ->
                new UserResult(
                    count,
                    i == 0 ? whole.rows() : null,
                    whole.hidden(),
                    whole.areKeys(),
                    whole.statement()))
        .toList();
  }
}
