/** The benchmark: its scenarios, and the processes that they run. */
@NullMarked
package io.entente.examples.benchmark;

import org.jspecify.annotations.NullMarked;
