/** The commands for transactions, the journal, tokens and the cluster. */
@NullMarked
package io.entente.coordinator.internal.api.cli.commands;

import org.jspecify.annotations.NullMarked;
