/** The tutorial's order service. */
@NullMarked
package io.entente.examples.manual.orders;

import org.jspecify.annotations.NullMarked;
