/**
 * Scenarios that measure what a failure costs: a restart, a change of leader or a dead participant.
 */
@NullMarked
package io.entente.benchmark.recovery;

import org.jspecify.annotations.NullMarked;
