/** Calls to HTTP participants. */
@NullMarked
package io.entente.coordinator.internal.dispatch.http;

import org.jspecify.annotations.NullMarked;
