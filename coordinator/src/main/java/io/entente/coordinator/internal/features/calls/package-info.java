/** Plain calls, which are part of no transaction. They pass the limits of the rules. */
@NullMarked
package io.entente.coordinator.internal.features.calls;

import org.jspecify.annotations.NullMarked;
