package io.entente.sdk.internal.telemetry;

import io.entente.sdk.internal.connection.CoordinatorLink;
import java.util.concurrent.atomic.LongAdder;

/**
 * A client, as its observers see it. One of them counts the log lines, and another shows the
 * counts.
 */
public record ObservedClient(
    String application, CoordinatorLink link, LongAdder linesSent, LongAdder linesDropped) {}
