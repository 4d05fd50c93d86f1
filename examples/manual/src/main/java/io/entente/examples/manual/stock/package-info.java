/** The tutorial's stock service. */
@NullMarked
package io.entente.examples.manual.stock;

import org.jspecify.annotations.NullMarked;
