/** What Hibernate knows of an application's tables. Only Hibernate loads this package. */
@NullMarked
package io.entente.undo.internal.hibernate;

import org.jspecify.annotations.NullMarked;
