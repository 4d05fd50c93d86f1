/** An order across three databases, undone with no code for that. */
@NullMarked
package io.entente.examples.undo;

import org.jspecify.annotations.NullMarked;
