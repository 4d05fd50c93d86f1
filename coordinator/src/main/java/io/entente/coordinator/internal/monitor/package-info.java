/** Metrics, spans and the server's own log lines. It watches the loop, and steers nothing. */
@NullMarked
package io.entente.coordinator.internal.monitor;

import org.jspecify.annotations.NullMarked;
