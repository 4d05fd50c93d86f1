package io.entente.undo.internal.record.statement;

import io.entente.undo.internal.sql.ParameterBinding;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One execution that a user asks for.
 *
 * @param keys the generated keys that are wanted: none if null, the driver's choice if empty, and
 *     otherwise columns by name or by number
 */
public record StatementRequest(
    String sql,
    boolean prepared,
    List<? extends @Nullable ParameterBinding> values,
    @Nullable List<?> keys,
    int timeoutSeconds,
    int maxRows) {}
