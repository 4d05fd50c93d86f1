package io.entente.undo.internal.survey;

import io.entente.undo.internal.record.Order;

/**
 * Why a statement has not passed.
 *
 * @param refused false if the check itself has failed
 */
record Verdict(Order order, boolean refused, String reason) {}
