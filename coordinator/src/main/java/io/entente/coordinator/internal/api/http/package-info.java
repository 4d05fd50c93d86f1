/** The HTTP port. Routes run on worker threads, never on the loop's. */
@NullMarked
package io.entente.coordinator.internal.api.http;

import org.jspecify.annotations.NullMarked;
