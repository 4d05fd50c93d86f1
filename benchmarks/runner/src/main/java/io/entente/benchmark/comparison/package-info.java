/**
 * The scenarios that run Entente and Apache Seata under the same load, with their report and chart.
 */
@NullMarked
package io.entente.benchmark.comparison;

import org.jspecify.annotations.NullMarked;
