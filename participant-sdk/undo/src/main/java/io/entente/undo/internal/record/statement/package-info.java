/** What the recorders of all kinds of statement share. */
@NullMarked
package io.entente.undo.internal.record.statement;

import org.jspecify.annotations.NullMarked;
