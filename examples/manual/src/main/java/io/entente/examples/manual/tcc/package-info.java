/** The program of the guide to TCC. */
@NullMarked
package io.entente.examples.manual.tcc;

import org.jspecify.annotations.NullMarked;
