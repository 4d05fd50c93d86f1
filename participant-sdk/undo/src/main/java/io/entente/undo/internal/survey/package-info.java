/** Finds the statements that a global transaction would refuse, and changes nothing. */
@NullMarked
package io.entente.undo.internal.survey;

import org.jspecify.annotations.NullMarked;
