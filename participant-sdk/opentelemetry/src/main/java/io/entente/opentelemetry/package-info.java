/** A client's trace context and its handlers' spans, in OpenTelemetry. */
@NullMarked
package io.entente.opentelemetry;

import org.jspecify.annotations.NullMarked;
