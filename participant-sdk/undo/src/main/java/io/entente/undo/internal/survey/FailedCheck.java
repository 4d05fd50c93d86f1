package io.entente.undo.internal.survey;

import io.entente.undo.internal.record.statement.StatementRequest;

/**
 * Why a statement has not passed.
 *
 * @param refused false if the check itself has failed
 */
record FailedCheck(StatementRequest order, boolean refused, String reason) {}
