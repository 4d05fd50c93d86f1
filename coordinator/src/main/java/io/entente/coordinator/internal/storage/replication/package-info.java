/**
 * The journal on Apache Ratis: forming a cluster, replicating batches, and saying when an engine
 * may run here. It knows nothing of transactions.
 */
@NullMarked
package io.entente.coordinator.internal.storage.replication;

import org.jspecify.annotations.NullMarked;
