/** The lines that services log inside transactions, which the coordinator keeps for operators. */
@NullMarked
package io.entente.coordinator.internal.features.logs;

import org.jspecify.annotations.NullMarked;
