package io.entente.logback;

import static java.util.Objects.requireNonNull;

import io.entente.sdk.Entente;
import io.entente.sdk.Telemetry;
import io.entente.sdk.internal.telemetry.ObserverSource;
import org.slf4j.Logger;
import org.slf4j.event.Level;

/**
 * Sends the lines that are logged inside a transaction to the coordinator, where operators find
 * them by xid. It adds an appender to Logback by itself, so {@code logback.xml} stays as it is.
 *
 * <pre>{@code
 * entente.addTelemetry(EntenteLogs.standard());
 * }</pre>
 *
 * <p>Logging never waits for it. Lines that find no room, or that the coordinator does not take,
 * are counted and dropped.
 */
public final class EntenteLogs {
  private EntenteLogs() {}

  /**
   * With the default options, for {@link Entente#addTelemetry}. That throws an {@link
   * IllegalStateException} if SLF4J does not log to Logback.
   */
  public static Telemetry standard() {
    return builder().build();
  }

  /** Like {@link #standard}, with options. */
  public static Builder builder() {
    return new Builder();
  }

  /** Which lines are sent. */
  public static final class Builder {
    private String logger = Logger.ROOT_LOGGER_NAME;
    private Level level = Level.INFO;
    private double sample = 1;
    private int linesPerSecond = 1000;

    private Builder() {}

    /** Takes only the lines of this logger and of those below it. Default: the root. */
    public Builder logger(String name) {
      logger = requireNonNull(name, "name");
      return this;
    }

    /** The lowest level to send, of those that the loggers let through. Default: INFO. */
    public Builder level(Level level) {
      this.level = requireNonNull(level, "level");
      return this;
    }

    /**
     * The share of transactions whose lines below WARN are sent, from 0 to 1. The xid decides, so
     * services with the same share choose the same transactions. Default: 1.
     */
    public Builder sample(double share) {
      if (!(share >= 0 && share <= 1)) {
        throw new IllegalArgumentException("sample must be between 0 and 1");
      }
      sample = share;
      return this;
    }

    /**
     * How many lines below WARN are sent in a second, and as many warnings and errors. One
     * transaction gets a tenth of that. Default: 1,000.
     */
    public Builder linesPerSecond(int lines) {
      if (lines < 10 || lines > 100_000) {
        throw new IllegalArgumentException("linesPerSecond must be between 10 and 100000");
      }
      linesPerSecond = lines;
      return this;
    }

    /** Makes what {@link Entente#addTelemetry} takes. */
    public Telemetry build() {
      LogOptions options = new LogOptions(logger, level, sample, linesPerSecond);
      return (ObserverSource) client -> AppenderAttachment.of(client, options);
    }
  }
}
