/**
 * What the scenarios share: a real server with a client, handlers that do nothing, and the ways to
 * measure.
 */
@NullMarked
package io.entente.benchmark.harness;

import org.jspecify.annotations.NullMarked;
