/**
 * The scenario that times each feature through each interface, at three sizes and beside a plain
 * baseline. A class whose name ends in Cases is a table of cases.
 */
@NullMarked
package io.entente.benchmark.sweep;

import org.jspecify.annotations.NullMarked;
