/** The wrappers around a user's data source, its connections and its statements. */
@NullMarked
package io.entente.undo.internal.jdbc;

import org.jspecify.annotations.NullMarked;
