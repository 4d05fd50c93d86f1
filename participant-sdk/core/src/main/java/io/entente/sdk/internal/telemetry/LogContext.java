package io.entente.sdk.internal.telemetry;

import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** The xid and the branch that a thread's logging context has held. Closing puts them back. */
public record LogContext(@Nullable String xid, @Nullable String branch) implements AutoCloseable {
  public static final String XID = "xid";
  public static final String BRANCH = "branch";

  /** Sets both for this thread, and returns what they were. */
  public static LogContext enter(@Nullable String xid, @Nullable String branch) {
    LogContext before = new LogContext(MDC.get(XID), MDC.get(BRANCH));
    set(XID, xid);
    set(BRANCH, branch);
    return before;
  }

  @Override
  public void close() {
    set(XID, xid);
    set(BRANCH, branch);
  }

  private static void set(String key, @Nullable String value) {
    if (value == null) {
      MDC.remove(key);
    } else {
      MDC.put(key, value);
    }
  }
}
