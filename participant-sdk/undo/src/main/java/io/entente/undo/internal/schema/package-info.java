/** What the databases say of their tables, and how they differ. */
@NullMarked
package io.entente.undo.internal.schema;

import org.jspecify.annotations.NullMarked;
