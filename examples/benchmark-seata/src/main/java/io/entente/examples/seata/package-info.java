/** Apache Seata's two processes in the benchmark. */
@NullMarked
package io.entente.examples.seata;

import org.jspecify.annotations.NullMarked;
