package io.entente.sdk;

/**
 * Metrics, traces or log lines of a client. Get one from {@code EntenteMetrics}, {@code
 * EntenteTraces} or {@code EntenteLogs}, and give it to {@link Entente#addTelemetry}; this
 * interface is not for users to implement.
 */
public interface Telemetry {}
