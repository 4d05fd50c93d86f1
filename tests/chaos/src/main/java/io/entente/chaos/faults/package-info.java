/**
 * The faults that a chaos run injects: killed and frozen processes, cut connections and power cuts.
 */
@NullMarked
package io.entente.chaos.faults;

import org.jspecify.annotations.NullMarked;
