/** A deterministic simulation of the coordinator, its callers and its participants. */
@NullMarked
package io.entente.simulation;

import org.jspecify.annotations.NullMarked;
