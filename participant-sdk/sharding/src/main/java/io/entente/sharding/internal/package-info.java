/** What ShardingSphere must reach by reflection, and what that is made of. It is not API. */
@NullMarked
package io.entente.sharding.internal;

import org.jspecify.annotations.NullMarked;
