package io.entente.coordinator.internal.api.http;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Map;

/** What a route answers with. */
public sealed interface HttpReply {
  /** An answer that is ready whole. */
  record Whole(int status, String type, ByteBuffer body, Map<String, String> headers)
      implements HttpReply {
    public static Whole of(int status, String type, byte[] body) {
      return new Whole(status, type, ByteBuffer.wrap(body), Map.of());
    }
  }

  /** An answer of any size, written on a worker as the client takes it. */
  record Streamed(String type, Body body) implements HttpReply {}

  /** Writes an answer, and closes the stream only if it is complete. */
  interface Body {
    void writeTo(OutputStream out) throws IOException;
  }
}
