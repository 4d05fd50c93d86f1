/** The program of the guide to the undo log. */
@NullMarked
package io.entente.examples.manual.undo;

import org.jspecify.annotations.NullMarked;
