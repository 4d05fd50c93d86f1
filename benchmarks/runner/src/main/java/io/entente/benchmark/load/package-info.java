/** Generates the load. Entente and Seata both run this code, so it uses the client of neither. */
@NullMarked
package io.entente.benchmark.load;

import org.jspecify.annotations.NullMarked;
