/** Runs the three services, and checks their data. */
@NullMarked
package io.entente.examples.shop.demo;

import org.jspecify.annotations.NullMarked;
