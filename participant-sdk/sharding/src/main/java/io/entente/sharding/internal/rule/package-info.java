/** A rule's parsed form, and the databases that it names. */
@NullMarked
package io.entente.sharding.internal.rule;

import org.jspecify.annotations.NullMarked;
