/** The undo-log mode: a rollback undoes ordinary SQL. */
@NullMarked
package io.entente.undo;

import org.jspecify.annotations.NullMarked;
