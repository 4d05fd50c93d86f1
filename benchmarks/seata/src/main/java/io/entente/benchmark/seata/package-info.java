/** Apache Seata's two processes in the benchmark. */
@NullMarked
package io.entente.benchmark.seata;

import org.jspecify.annotations.NullMarked;
