/** The port that SDKs connect to. Its channels share the loop's thread, so no message hops. */
@NullMarked
package io.entente.coordinator.internal.api.rpc;

import org.jspecify.annotations.NullMarked;
