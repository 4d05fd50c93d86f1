/**
 * Sharded tables. ShardingSphere parses, routes and merges; this package keeps its writes inside
 * global transactions, its rule in a configuration, and moves shards to new databases.
 */
@NullMarked
package io.entente.sharding;

import org.jspecify.annotations.NullMarked;
