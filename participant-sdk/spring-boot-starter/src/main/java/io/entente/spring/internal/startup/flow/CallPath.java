package io.entente.spring.internal.startup.flow;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The methods through which a search has come, the latest first. */
public record CallPath(CallFrame frame, @Nullable CallPath caller) {
  public CallPath then(CallFrame next) {
    return new CallPath(next, this);
  }

  /** The frames in the order in which they were entered. */
  public List<CallFrame> frames() {
    List<CallFrame> frames = new ArrayList<>();
    for (CallPath step = this; step != null; step = step.caller) {
      frames.add(step.frame);
    }
    Collections.reverse(frames);
    return frames;
  }

  /** A lambda or a bridge has the name of the method before it, and is not shown again. */
  @Override
  public String toString() {
    List<String> names = new ArrayList<>();
    for (CallFrame each : frames()) {
      String name = each.method.toString();
      if (names.isEmpty() || !names.get(names.size() - 1).equals(name)) {
        names.add(name);
      }
    }
    return String.join(" -> ", names);
  }
}
