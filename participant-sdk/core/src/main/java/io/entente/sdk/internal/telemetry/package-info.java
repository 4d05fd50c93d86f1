/** What the client and the modules for metrics, traces and logs know of each other. */
@NullMarked
package io.entente.sdk.internal.telemetry;

import org.jspecify.annotations.NullMarked;
