package io.entente.protocol.internal.wire;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.TooLongFrameException;
import java.util.List;

/** Cuts the stream into frames: a 4-byte length of the body, an 8-byte id, and the body. */
final class FrameDecoder extends ByteToMessageDecoder {
  static final int HEADER_BYTES = 12;

  /** The start of an HTTP response, read as a length. */
  private static final long HTTP = 0x48545450;

  private int maxBodyBytes;

  /** One frame, not yet decoded. */
  static final class Frame {
    final long id;
    final byte[] body;

    Frame(long id, byte[] body) {
      this.id = id;
      this.body = body;
    }
  }

  FrameDecoder(int maxBodyBytes) {
    this.maxBodyBytes = maxBodyBytes;
  }

  void allow(int bodyBytes) {
    maxBodyBytes = bodyBytes;
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
    if (in.readableBytes() < Integer.BYTES) {
      return;
    }
    long length = in.getUnsignedInt(in.readerIndex());
    if (length > maxBodyBytes) {
      in.skipBytes(in.readableBytes());
      throw new TooLongFrameException(
          length == HTTP
              ? "it answers in HTTP; give the port for SDKs, which is 7440 by default"
              : "a frame of "
                  + length
                  + " bytes is past the limit of "
                  + maxBodyBytes
                  + "; is the other side an SDK or Entente's port for SDKs, and does it agree on TLS?");
    }
    if (in.readableBytes() >= HEADER_BYTES + length) {
      in.skipBytes(Integer.BYTES);
      Frame frame = new Frame(in.readLong(), new byte[(int) length]);
      in.readBytes(frame.body);
      out.add(frame);
    }
  }
}
