/** What the Raft log holds, and how a node applies it to its copy of the journal. */
@NullMarked
package io.entente.coordinator.internal.storage.replication.log;

import org.jspecify.annotations.NullMarked;
