package io.entente.coordinator.internal.dispatch.http;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.nio.StreamChannel;
import org.apache.hc.core5.http.nio.entity.AbstractBinAsyncEntityProducer;

/**
 * Writes a body straight from its parts, as the socket takes it. So a call holds no copy of its
 * transaction's inputs and results, however many calls there are and however slowly they are read.
 */
final class StreamedBody extends AbstractBinAsyncEntityProducer {
  /** The JDK copies all that it is given to write, even if the socket takes little of it. */
  private static final int SLICE_BYTES = 64 << 10;

  private static final int GATHERED_BYTES = 2 << 10;

  private final List<byte[]> parts;
  private int part;
  private int offset;

  StreamedBody(List<byte[]> parts, ContentType type) {
    super(GATHERED_BYTES, type);
    this.parts = parts;
  }

  @Override
  public long getContentLength() {
    return parts.stream().mapToLong(each -> each.length).sum();
  }

  @Override
  public boolean isChunked() {
    return false;
  }

  @Override
  public boolean isRepeatable() {
    return false;
  }

  @Override
  protected int availableData() {
    return Integer.MAX_VALUE;
  }

  @Override
  protected void produceData(StreamChannel<ByteBuffer> channel) throws IOException {
    while (part < parts.size()) {
      byte[] bytes = parts.get(part);
      ByteBuffer slice =
          ByteBuffer.wrap(bytes, offset, Math.min(SLICE_BYTES, bytes.length - offset));
      channel.write(slice);
      offset = slice.position();
      if (slice.hasRemaining()) {
        return;
      } else if (offset == bytes.length) {
        part++;
        offset = 0;
      }
    }
    channel.endStream();
  }

  @Override
  public void failed(Exception cause) {
    // The exchange reports it.
  }
}
