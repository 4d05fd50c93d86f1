/** Runs the shop on three databases, and checks their data. */
@NullMarked
package io.entente.examples.undo.demo;

import org.jspecify.annotations.NullMarked;
