/** Runs users' statements in a global transaction: locks their rows, and takes their images. */
@NullMarked
package io.entente.undo.internal.record;

import org.jspecify.annotations.NullMarked;
