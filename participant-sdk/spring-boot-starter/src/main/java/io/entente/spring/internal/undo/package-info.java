/** Gives the application's data sources their undo logs, and finds the ways around them. */
@NullMarked
package io.entente.spring.internal.undo;

import org.jspecify.annotations.NullMarked;
