package io.entente.protocol.internal.message;

import io.entente.protocol.RetryPolicy;
import io.entente.protocol.internal.Kind;
import java.util.List;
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
        Message.Ping {

  /** The newest protocol version, and so far the only one. */
  int VERSION = 1;

  /** A client's first message: the range of versions that it speaks, and who it is. */
  record Hello(
      int minVersion, int maxVersion, String application, String instance, @Nullable String token)
      implements Message {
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
   */
  record Announce(String resource, String store, Kind kind, @Nullable RetryPolicy retry, int window)
      implements Message {}

  /** Asks for no more calls. None follows the response. */
  record Leave() implements Message {}

  /**
   * Hands over log lines. They are not synced, and a coordinator with no room refuses them.
   *
   * @param dropped how many the sender has left out since its last such message
   */
  record Lines(List<Line> lines, long dropped) implements Message {}

  /** A sign of life on a quiet connection. It has no response. */
  record Ping() implements Message {}
}
