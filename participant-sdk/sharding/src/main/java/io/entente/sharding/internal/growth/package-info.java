/** Moves shards to new databases, as a job. */
@NullMarked
package io.entente.sharding.internal.growth;

import org.jspecify.annotations.NullMarked;
