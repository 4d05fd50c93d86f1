/**
 * What operators control while the server runs: which work is let in, and the versions of the rules
 * and of applications' configuration. It stands in front of the engine, which knows none of it.
 * Like the engine it runs on the loop's thread, does no I/O and reads no clock.
 */
@NullMarked
package io.entente.coordinator.internal.govern;

import org.jspecify.annotations.NullMarked;
