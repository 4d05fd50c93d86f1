package io.entente.coordinator.internal.features;

import io.entente.coordinator.internal.api.http.LoopGateway;
import io.entente.coordinator.internal.api.http.ReplyWriter;
import io.entente.coordinator.internal.api.query.JournalQueries;
import io.entente.coordinator.internal.storage.journal.JournalReader;
import java.util.concurrent.Executor;

/**
 * What the routes of one engine work with.
 *
 * @param workers the threads that may block
 */
public record RouteContext(
    LoopGateway gateway,
    JournalQueries queries,
    JournalReader journal,
    ReplyWriter replies,
    Executor workers) {}
