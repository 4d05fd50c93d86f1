/**
 * A cache on Redis that transactional messages keep consistent with a database. It uses the SDK and
 * the user's own Jedis client, and touches only the keys under {@code entente:cache:}.
 */
@NullMarked
package io.entente.cache;

import org.jspecify.annotations.NullMarked;
