package io.entente.sdk.internal.telemetry;

import io.entente.sdk.internal.Link;
import java.util.concurrent.atomic.LongAdder;

/**
 * A client, as its observers see it. One of them counts the log lines, and another shows the
 * counts.
 */
public record Client(String application, Link link, LongAdder linesSent, LongAdder linesDropped) {}
