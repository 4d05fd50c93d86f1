package io.entente.protocol.internal.plan;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.HexFormat;
import java.util.SplittableRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A W3C trace context. It is stored and sent as its {@code traceparent} and, after a space, its
 * {@code tracestate}.
 *
 * @param state empty if there is none
 */
public record Trace(String traceId, String spanId, String flags, String state) {
  private static final Pattern PARENT =
      Pattern.compile(
          "(?!ff)([0-9a-f]{2})-(?!0{32})([0-9a-f]{32})-(?!0{16})([0-9a-f]{16})-([0-9a-f]{2})(-.*)?");

  /** The length that the W3C asks every system to pass on. */
  private static final Pattern STATE = Pattern.compile("[ -~]{1,512}");

  /** Reads the two headers. What is malformed is ignored, as the W3C asks. */
  public static @Nullable Trace of(@Nullable String traceparent, @Nullable String tracestate) {
    Matcher parent = traceparent == null ? null : PARENT.matcher(traceparent);
    if (parent == null
        || !parent.matches()
        || (parent.group(1).equals("00") && parent.group(5) != null)) {
      return null;
    }
    return new Trace(
        parent.group(2),
        parent.group(3),
        parent.group(4),
        tracestate != null && STATE.matcher(tracestate).matches() ? tracestate.strip() : "");
  }

  /**
   * A transaction's own span, in a trace of its own. Its identity gives the ids, so they are the
   * same after a restart and on every node.
   */
  public static Trace derived(long began, String xid) {
    SplittableRandom ids = new SplittableRandom(began ^ ((long) xid.hashCode() << Integer.SIZE));
    HexFormat hex = HexFormat.of();
    return new Trace(
        hex.toHexDigits(began) + hex.toHexDigits(ids.nextLong()),
        hex.toHexDigits(ids.nextLong() | 1),
        "01",
        "");
  }

  @JsonCreator
  static Trace parse(String text) {
    String[] parts = text.split(" ", 2);
    Trace trace = of(parts[0], parts.length > 1 ? parts[1] : null);
    if (trace == null) {
      throw new IllegalArgumentException("the trace is not a W3C traceparent");
    }
    return trace;
  }

  public String traceparent() {
    return "00-" + traceId + "-" + spanId + "-" + flags;
  }

  public boolean isSampled() {
    return Character.digit(flags.charAt(1), 16) % 2 == 1;
  }

  /** The context of another span in the same trace. */
  public Trace at(String span) {
    return new Trace(traceId, span, flags, state);
  }

  @JsonValue
  @Override
  public String toString() {
    return state.isEmpty() ? traceparent() : traceparent() + " " + state;
  }
}
