/** How Ratis is set up, and where Entente replaces parts of it. */
@NullMarked
package io.entente.coordinator.internal.storage.replication.ratis;

import org.jspecify.annotations.NullMarked;
