/**
 * The rules of transactions. No I/O, no threads and no clock: time and chance come in as arguments,
 * and events and effects go out through {@link
 * io.entente.coordinator.internal.transaction.engine.EngineOutput}.
 */
@NullMarked
package io.entente.coordinator.internal.transaction.engine;

import org.jspecify.annotations.NullMarked;
