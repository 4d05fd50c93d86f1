/** The rules that operators set while the server runs: their document, and its checked form. */
@NullMarked
package io.entente.coordinator.internal.rules;

import org.jspecify.annotations.NullMarked;
