/**
 * Stored plans, and when they run. A run is an ordinary transaction. Like the engine this runs on
 * the loop's thread, does no I/O and reads no clock.
 */
@NullMarked
package io.entente.coordinator.internal.features.jobs;

import org.jspecify.annotations.NullMarked;
