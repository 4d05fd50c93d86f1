/**
 * How calls to a resource are balanced, retried and cut off. These are values, with the form in
 * which people write them.
 */
@NullMarked
package io.entente.coordinator.internal.dispatch.policy;

import org.jspecify.annotations.NullMarked;
