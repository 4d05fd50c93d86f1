/**
 * Scenarios that measure one feature of the coordinator: sequences, rules, metrics or the console.
 */
@NullMarked
package io.entente.benchmark.features;

import org.jspecify.annotations.NullMarked;
