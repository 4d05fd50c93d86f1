/** A shop whose tables are sharded, each in another way. */
@NullMarked
package io.entente.examples.sharded;

import org.jspecify.annotations.NullMarked;
