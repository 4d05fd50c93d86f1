/**
 * Refuses the SQL that shards cannot answer as one database would, and merges their answers to the
 * rest.
 */
@NullMarked
package io.entente.sharding.internal.query;

import org.jspecify.annotations.NullMarked;
