/** The data source that users get, and the routing behind it. */
@NullMarked
package io.entente.sharding.internal.jdbc;

import org.jspecify.annotations.NullMarked;
