/** The {@code entente} command. */
@NullMarked
package io.entente.coordinator.internal.api.cli;

import org.jspecify.annotations.NullMarked;
