/** The log on RocksDB: the data directory, synced writes, reads, retention and verification. */
@NullMarked
package io.entente.coordinator.internal.storage.journal;

import org.jspecify.annotations.NullMarked;
