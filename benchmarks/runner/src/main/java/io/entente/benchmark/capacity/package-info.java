/**
 * Scenarios that measure how much one coordinator can take: overload, long runs, a long history,
 * long sagas and HTTP.
 */
@NullMarked
package io.entente.benchmark.capacity;

import org.jspecify.annotations.NullMarked;
