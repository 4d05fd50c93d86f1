/** The load, and the process that makes it. Every system runs this code, so it depends on none. */
@NullMarked
package io.entente.benchmark.load;

import org.jspecify.annotations.NullMarked;
