/** A server's settings: their names, where they come from, and their checked form. */
@NullMarked
package io.entente.coordinator.internal.settings;

import org.jspecify.annotations.NullMarked;
