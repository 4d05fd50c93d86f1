package io.entente.coordinator.internal.monitor;

import io.entente.coordinator.internal.loop.EngineVitals;
import org.jspecify.annotations.Nullable;

/**
 * A node at one moment. Counts and CPU times are those since its start.
 *
 * @param leads whether it runs the engine
 * @param vitals null unless it leads, and its engine has answered
 * @param processCpuMs divided by the number of cores
 * @param loopCpuMs of the one thread that runs all transactions
 */
public record NodeReading(
    long at,
    boolean leads,
    boolean knowsLeader,
    @Nullable EngineVitals vitals,
    double committed,
    double rolledBack,
    long freeDiskBytes,
    double processCpuMs,
    double loopCpuMs) {}
