/** Runs the shop, and checks its data against an unsharded copy. */
@NullMarked
package io.entente.examples.sharded.demo;

import org.jspecify.annotations.NullMarked;
