/** The images of rows: how they are stored, restored and dropped. */
@NullMarked
package io.entente.undo.internal.image;

import org.jspecify.annotations.NullMarked;
