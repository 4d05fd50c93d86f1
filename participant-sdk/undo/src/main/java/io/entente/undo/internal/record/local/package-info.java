/**
 * A connection's local transaction: its global locks, its savepoints and the images that it has yet
 * to commit.
 */
@NullMarked
package io.entente.undo.internal.record.local;

import org.jspecify.annotations.NullMarked;
