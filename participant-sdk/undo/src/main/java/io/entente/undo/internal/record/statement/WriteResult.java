package io.entente.undo.internal.record.statement;

import io.entente.undo.internal.schema.Row;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The end of a write.
 *
 * @param rows those that it has written, if it could give them
 * @param firstId the first number that MySQL has given a row, if that was asked for, or else 0
 */
public record WriteResult(UserResult results, @Nullable List<Row> rows, BigDecimal firstId) {
  public long count() {
    return results.count();
  }

  /** The same, with what the user's own statement would have counted. */
  public UserResult counting(long count) {
    return new UserResult(
        count, results.rows(), results.hidden(), results.areKeys(), results.statement());
  }
}
