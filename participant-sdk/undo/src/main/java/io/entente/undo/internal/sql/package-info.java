/** Reads users' statements, and builds the ones that run in their place. */
@NullMarked
package io.entente.undo.internal.sql;

import org.jspecify.annotations.NullMarked;
