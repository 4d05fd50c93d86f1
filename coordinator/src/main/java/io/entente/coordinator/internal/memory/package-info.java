/** The budget for the bytes that pass through the server. */
@NullMarked
package io.entente.coordinator.internal.memory;

import org.jspecify.annotations.NullMarked;
