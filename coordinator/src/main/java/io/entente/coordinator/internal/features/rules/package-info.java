/** Operators' rules: their document, and the limits that they put in front of the engine. */
@NullMarked
package io.entente.coordinator.internal.features.rules;

import org.jspecify.annotations.NullMarked;
