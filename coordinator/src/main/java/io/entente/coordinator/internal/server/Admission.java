package io.entente.coordinator.internal.server;

import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.message.Response;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The causes outside the loop for which new transactions are refused. Safe for many threads. */
final class Admission implements Supplier<Response.@Nullable Refusal> {
  private volatile boolean diskLow;
  private volatile boolean stopping;

  void setDiskLow(boolean low) {
    diskLow = low;
  }

  boolean isDiskLow() {
    return diskLow;
  }

  void stop() {
    stopping = true;
  }

  @Override
  public Response.@Nullable Refusal get() {
    if (stopping) {
      // UNAVAILABLE makes the SDK send again, so a restart fails no transaction.
      return new Response.Refusal(ErrorCode.UNAVAILABLE, "the coordinator is stopping");
    }
    return diskLow
        ? new Response.Refusal(
            ErrorCode.OVERLOADED, "the coordinator's disk is nearly full (min-free-disk)")
        : null;
  }

  void checkReady() {
    Response.Refusal refusal = get();
    if (refusal != null) {
      throw new RefusedException(ErrorCode.UNAVAILABLE, refusal.detail());
    }
  }
}
