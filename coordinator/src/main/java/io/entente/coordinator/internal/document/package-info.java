/** Reads what people write, with refusals that name the field. */
@NullMarked
package io.entente.coordinator.internal.document;

import org.jspecify.annotations.NullMarked;
