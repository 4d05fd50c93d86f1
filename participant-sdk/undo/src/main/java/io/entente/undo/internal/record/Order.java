package io.entente.undo.internal.record;

import io.entente.undo.internal.sql.Binding;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One execution that a user asks for.
 *
 * @param keys the generated keys that are wanted: none if null, the driver's choice if empty, and
 *     otherwise columns by name or by number
 */
public record Order(
    String sql,
    boolean prepared,
    List<? extends @Nullable Binding> values,
    @Nullable List<?> keys,
    int timeoutSeconds,
    int maxRows) {}
