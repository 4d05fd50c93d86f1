package io.entente.protocol.internal.wire;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.TooLongFrameException;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Cuts the stream into frames: a 4-byte length of the body, an 8-byte id, and the body. */
final class FrameDecoder extends ByteToMessageDecoder {
  static final int HEADER_BYTES = 12;

  /** The start of an HTTP response, read as a length. */
  private static final long HTTP = 0x48545450;

  private final IntPredicate gate;
  private int maxBodyBytes;
  private boolean admitted;
  private @Nullable ChannelHandlerContext context;

  /** One frame, not yet decoded. */
  static final class Frame {
    final long id;
    final byte[] body;

    Frame(long id, byte[] body) {
      this.id = id;
      this.body = body;
    }
  }

  /** The gate is asked for each frame by its length, until it says yes. */
  FrameDecoder(int maxBodyBytes, IntPredicate gate) {
    this.gate = gate;
    this.maxBodyBytes = maxBodyBytes;
  }

  @Override
  public void handlerAdded(ChannelHandlerContext added) {
    context = added;
  }

  /** Goes on with the bytes that it has. */
  void decodeAgain() {
    ChannelHandlerContext own = requireNonNull(context);
    try {
      channelRead(own, Unpooled.EMPTY_BUFFER);
    } catch (Exception e) {
      own.fireExceptionCaught(e);
    }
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
    admitted = admitted || gate.test((int) length);
    if (admitted && in.readableBytes() >= HEADER_BYTES + length) {
      admitted = false;
      in.skipBytes(Integer.BYTES);
      Frame frame = new Frame(in.readLong(), new byte[(int) length]);
      in.readBytes(frame.body);
      out.add(frame);
    }
  }
}
