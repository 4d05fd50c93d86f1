/** Takes the images of UPDATE and DELETE, and of the rows that foreign keys change with them. */
@NullMarked
package io.entente.undo.internal.record.change;

import org.jspecify.annotations.NullMarked;
