/** The command line of {@code bin/bench}. The scenarios that it runs are in the packages below. */
@NullMarked
package io.entente.benchmark;

import org.jspecify.annotations.NullMarked;
