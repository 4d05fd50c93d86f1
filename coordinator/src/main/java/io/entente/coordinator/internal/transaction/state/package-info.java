/**
 * A transaction's durable state, the events that it is made of, and who may see it. It is pure: it
 * touches nothing but the protocol.
 */
@NullMarked
package io.entente.coordinator.internal.transaction.state;

import org.jspecify.annotations.NullMarked;
