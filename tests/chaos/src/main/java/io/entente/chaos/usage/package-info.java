/** Measures the nodes' memory, open files and disk during a long run, to find leaks. */
@NullMarked
package io.entente.chaos.usage;

import org.jspecify.annotations.NullMarked;
