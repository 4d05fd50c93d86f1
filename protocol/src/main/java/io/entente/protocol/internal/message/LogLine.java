package io.entente.protocol.internal.message;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;
import org.jspecify.annotations.Nullable;

/**
 * What a service logged inside a transaction.
 *
 * @param at epoch milliseconds on the service's clock
 * @param error a stack trace
 */
public record LogLine(
    long at,
    Level level,
    String xid,
    @Nullable String branch,
    String logger,
    String message,
    @Nullable String error) {

  /** The most characters that are kept of a message, and of a stack trace. */
  public static final int MAX_TEXT = 4000;

  /** From the least severe. */
  public enum Level {
    TRACE,
    DEBUG,
    @JsonEnumDefaultValue
    INFO,
    WARN,
    ERROR
  }
}
