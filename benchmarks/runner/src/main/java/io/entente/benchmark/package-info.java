/** The benchmark: its scenarios, and the processes that they run. */
@NullMarked
package io.entente.benchmark;

import org.jspecify.annotations.NullMarked;
