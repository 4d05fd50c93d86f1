package io.entente.protocol.internal.message;

import io.entente.protocol.RetryPolicy;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.plan.Phase;
import io.entente.protocol.internal.plan.ResourceKind;
import io.entente.protocol.internal.plan.Trace;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The body of one frame. */
public sealed interface Message
    permits Request,
        Response,
        Invocation,
        Answer,
        Message.Hello,
        Message.Announce,
        Message.Leave,
        Message.Lines,
        Message.PlainCall,
        Message.Progress,
        Message.Ping {

  /**
   * The newest protocol version. A coordinator of version 1 would ignore tickets, so the SDK speaks
   * only this one.
   */
  int VERSION = 2;

  /** The oldest version that the coordinator accepts. Its messages are a subset of the newest. */
  int OLDEST_VERSION = 1;

  /**
   * A client's first message: the range of versions that it speaks, and who it is.
   *
   * @param version its application's own, which rules may route by
   */
  record Hello(
      int minVersion,
      int maxVersion,
      String application,
      String instance,
      @Nullable String token,
      @Nullable String version)
      implements Message {
    public Hello(
        int minVersion,
        int maxVersion,
        String application,
        String instance,
        @Nullable String token) {
      this(minVersion, maxVersion, application, instance, token, null);
    }

    @Override
    public String toString() {
      return "Hello from " + application + "/" + instance;
    }
  }

  /**
   * Offers to serve a resource.
   *
   * @param store the id of the barrier store behind it
   * @param window how many forward calls it takes at once, and how many of phase two besides
   * @param concurrency how many of that window it runs side by side, or 0 for all
   */
  record Announce(
      String resource,
      String store,
      ResourceKind kind,
      @Nullable RetryPolicy retry,
      int window,
      int concurrency)
      implements Message {
    public Announce(
        String resource, String store, ResourceKind kind, @Nullable RetryPolicy retry, int window) {
      this(resource, store, kind, retry, window, 0);
    }
  }

  /**
   * A call to a service, in no transaction. Sending it twice runs it twice. The coordinator
   * responds with {@link Response.Called}, and the instance that it passes it to with an {@link
   * Answer}.
   *
   * @param timeoutMs the time for all its attempts, or 0 for what the rules say
   */
  record PlainCall(
      String resource,
      Json input,
      Map<String, String> labels,
      long timeoutMs,
      @Nullable Trace trace)
      implements Message {}

  /**
   * Says that the handler of a call is still at work, which starts its timeout afresh.
   *
   * @param share how much of its work is done, from 0 to 1
   */
  record Progress(long began, String branch, Phase phase, double share) implements Message {}

  /** Asks for no more calls. None follows the response. */
  record Leave() implements Message {}

  /**
   * Hands over log lines. They are not synced, and a coordinator with no room refuses them.
   *
   * @param dropped how many the sender has left out since its last such message
   */
  record Lines(List<LogLine> lines, long dropped) implements Message {}

  /** A sign of life on a quiet connection. It has no response. */
  record Ping() implements Message {}
}
