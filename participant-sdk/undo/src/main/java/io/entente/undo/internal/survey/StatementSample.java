package io.entente.undo.internal.survey;

import io.entente.undo.internal.record.statement.StatementRequest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One execution of a statement or of a batch.
 *
 * @param orders at least one
 * @param refusal why its kind of JDBC statement is refused whatever its text, or null
 */
public record StatementSample(
    List<StatementRequest> orders, boolean batch, @Nullable String refusal) {
  /** Roughly the bytes that keeping it takes. */
  long weight() {
    return orders.stream()
        .mapToLong(request -> 500 + 4L * request.sql().length() + 100L * request.values().size())
        .sum();
  }
}
