package io.entente.undo.internal.survey;

import io.entente.undo.internal.sql.SqlSyntax;

/**
 * A sample that has run.
 *
 * @param outline that of all its statements
 * @param excused whether a failed check of it is no news, since the statement has failed too, or
 *     names a temporary table
 */
record ExecutedSample(
    StatementSample sample, SqlSyntax syntax, String outline, String caller, boolean excused) {}
