package io.entente.undo.internal.record.statement;

import java.sql.ResultSet;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * What a user gets from a statement that ran in the place of theirs. Closing it is up to them.
 *
 * @param count the rows that were written
 * @param rows a result set, or the generated keys
 * @param hidden how many of its columns, at the end, are not for the user
 */
public record UserResult(
    long count, @Nullable ResultSet rows, int hidden, boolean areKeys, Statement statement) {}
