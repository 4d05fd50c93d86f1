/** Scenarios that compare a part of the SDK with the same work done without it. */
@NullMarked
package io.entente.benchmark.sdk;

import org.jspecify.annotations.NullMarked;
