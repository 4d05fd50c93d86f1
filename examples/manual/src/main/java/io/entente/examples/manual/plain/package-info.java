/** The program of the guide to plain Java. */
@NullMarked
package io.entente.examples.manual.plain;

import org.jspecify.annotations.NullMarked;
