package io.entente.logback;

import org.slf4j.event.Level;

/** What {@link EntenteLogs.Builder} has been told. */
record LogOptions(String logger, Level level, double sample, int linesPerSecond) {}
