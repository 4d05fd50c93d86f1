/** The program of the guide to sagas. */
@NullMarked
package io.entente.examples.manual.saga;

import org.jspecify.annotations.NullMarked;
