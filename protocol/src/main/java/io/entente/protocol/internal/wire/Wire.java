package io.entente.protocol.internal.wire;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.Durations;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Response;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufOutputStream;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.TooLongFrameException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * One end of a connection: frames, heartbeats and coalesced flushes. Use it only on its channel's
 * event loop. Everything sent in one turn of that loop leaves in one write.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel, which is heard.
public final class Wire {
  /** A peer that is silent for this many heartbeats is gone. */
  public static final int MISSED_HEARTBEATS = 3;

  private static final int HANDSHAKE_BYTES = 4096;
  private static final long HANDSHAKE_MS = 10_000;
  private static final int CHUNK_BYTES = 64 * 1024;

  /** What a wire tells its owner, on the event loop. */
  public interface Listener {
    void received(long id, Message message);

    /**
     * Hears the length of the next frame before that is read. After a no, the wire reads nothing
     * until {@link Wire#readOn}, and then asks again.
     */
    default boolean admits(int frameBytes) {
      return true;
    }

    /** The frame that was last admitted has been dealt with. */
    default void frameEnded() {}

    /** A frame arrived whole but cannot be understood, or one to send is past the peer's limit. */
    void refused(long id, Response.Refusal refusal);

    /** {@link Wire#hasRoom} or {@link Wire#isBacklogged} may have changed. */
    default void pressureChanged() {}

    void closed(String cause);
  }

  private record Held(long id, Message message, @Nullable Runnable whenGone) {}

  private final Channel channel;
  private final TaggedCodec<Message> codec;
  private final Listener listener;
  private final FrameDecoder decoder = new FrameDecoder(HANDSHAKE_BYTES, this::admits);

  /** Messages stay unencoded while the peer is not reading, so that they share their payloads. */
  private final Deque<Held> held = new ArrayDeque<>();

  private @Nullable ByteBuf chunk;
  private List<Runnable> whenChunkGone = new ArrayList<>();
  private boolean paused;
  private boolean reading = true;
  private boolean flushScheduled;
  private int maxSendBytes = HANDSHAKE_BYTES;
  private Future<?> watchdog;
  private int silentBeats;
  private long reads;
  private @Nullable String closeCause;

  public Wire(Channel channel, TaggedCodec<Message> codec, Listener listener) {
    this.channel = channel;
    this.codec = codec;
    this.listener = listener;
    channel.config().setWriteBufferWaterMark(new WriteBufferWaterMark(256 << 10, 1 << 20));
    channel.pipeline().addFirst(new SignsOfLife()).addLast(decoder, new Frames());
    watchdog =
        channel
            .eventLoop()
            .schedule(
                () -> close("no handshake within " + Durations.format(HANDSHAKE_MS)),
                HANDSHAKE_MS,
                MILLISECONDS);
  }

  /** Ends the handshake: lifts the limits on frames, and starts the heartbeats. */
  public void establish(int receiveBytes, int sendBytes, long heartbeatMs) {
    decoder.allow(receiveBytes);
    maxSendBytes = sendBytes;
    watchdog.cancel(false);
    watchdog =
        channel
            .eventLoop()
            .scheduleWithFixedDelay(
                () -> beat(heartbeatMs), heartbeatMs, heartbeatMs, MILLISECONDS);
  }

  /** A number that grows whenever any bytes arrive. */
  public long reads() {
    return reads;
  }

  /** Asks the peer for a heartbeat now. A ping with an id other than 0 means that. */
  public void ping() {
    if (hasRoom()) {
      encode(1, new Message.Ping(), null);
    }
  }

  /** Whether the peer is keeping up with what is sent to it. */
  public boolean hasRoom() {
    return closeCause == null && held.isEmpty() && channel.isWritable();
  }

  /** Whether messages are piling up because the peer is not reading. */
  public boolean isBacklogged() {
    return !held.isEmpty();
  }

  /** Sends a message, or drops it if the connection has closed. */
  public void send(long id, Message message) {
    send(id, message, null);
  }

  /** The same, and then runs an action once the socket has taken the message or has closed. */
  public void send(long id, Message message, @Nullable Runnable whenGone) {
    if (hasRoom()) {
      encode(id, message, whenGone);
    } else if (closeCause != null) {
      gone(whenGone);
    } else {
      held.add(new Held(id, message, whenGone));
      if (held.size() == 1) {
        listener.pressureChanged();
      }
    }
  }

  private static void gone(@Nullable Runnable action) {
    if (action != null) {
      action.run();
    }
  }

  private boolean admits(int frameBytes) {
    if (!paused && !listener.admits(frameBytes)) {
      paused = true;
      updateReading();
    }
    return !paused;
  }

  /** Says whether its owner wants anything read. */
  public void setReading(boolean wanted) {
    reading = wanted;
    updateReading();
  }

  private void updateReading() {
    channel.config().setAutoRead(reading && !paused);
  }

  /** Offers the listener the frame that it has turned down. */
  public void readOn() {
    paused = false;
    // From the decoder on, past any TLS.
    decoder.decodeAgain();
    updateReading();
  }

  /** Closes the connection, after writing what the socket will take without waiting. */
  public void close(String cause) {
    if (closeCause == null) {
      closeCause = cause;
      flush();
      channel.close();
    }
  }

  /** Tells the peer why, and closes the connection. */
  public void refuse(Response.Refusal refusal) {
    send(0, refusal);
    close(refusal.detail());
  }

  /** Counts beats and not time, so that a pause of this process is not blamed on the peer. */
  private void beat(long heartbeatMs) {
    silentBeats = paused ? 0 : silentBeats + 1;
    if (silentBeats > MISSED_HEARTBEATS) {
      close("no heartbeat for " + Durations.format(MISSED_HEARTBEATS * heartbeatMs));
    } else if (hasRoom()) {
      encode(0, new Message.Ping(), null);
    }
  }

  private void encode(long id, Message message, @Nullable Runnable whenGone) {
    ByteBuf out = chunk == null ? channel.alloc().ioBuffer(4096) : chunk;
    chunk = out;
    if (whenGone != null) {
      whenChunkGone.add(whenGone);
    }
    int start = out.writerIndex();
    try {
      codec.write(message, new ByteBufOutputStream(out.writeInt(0).writeLong(id)));
    } catch (IOException e) {
      out.writerIndex(start);
      listener.refused(id, new Response.Refusal(ErrorCode.INVALID, Text.cause(e)));
      return;
    }
    int length = out.writerIndex() - start - FrameDecoder.HEADER_BYTES;
    if (length > maxSendBytes) {
      out.writerIndex(start);
      listener.refused(
          id,
          new Response.Refusal(
              ErrorCode.TOO_LARGE,
              "the request has " + length + " bytes; the limit is " + maxSendBytes));
      return;
    }
    out.setInt(start, length);
    if (!flushScheduled) {
      flushScheduled = true;
      channel.eventLoop().execute(this::flush);
    }
    if (out.readableBytes() >= CHUNK_BYTES) {
      writeChunk();
    }
  }

  private void writeChunk() {
    ByteBuf out = chunk;
    if (out != null) {
      chunk = null;
      ChannelFuture written = channel.write(out);
      if (!whenChunkGone.isEmpty()) {
        List<Runnable> actions = whenChunkGone;
        whenChunkGone = new ArrayList<>();
        written.addListener(done -> actions.forEach(Runnable::run));
      }
    }
  }

  private void flush() {
    flushScheduled = false;
    writeChunk();
    channel.flush();
  }

  private void resume() {
    while (channel.isWritable() && !held.isEmpty()) {
      Held next = held.remove();
      encode(next.id, next.message, next.whenGone);
    }
    listener.pressureChanged();
  }

  private void deliver(FrameDecoder.Frame frame) {
    Message message;
    try {
      message = codec.read(frame.body);
    } catch (IOException | RuntimeException e) {
      listener.refused(
          frame.id,
          new Response.Refusal(
              ErrorCode.INVALID, Text.detail("malformed message: " + Text.cause(e))));
      return;
    }
    if (message == null) {
      listener.refused(
          frame.id,
          new Response.Refusal(
              ErrorCode.UNSUPPORTED, "unknown message type " + (frame.body[0] & 0xff)));
    } else if (!(message instanceof Message.Ping)) {
      listener.received(frame.id, message);
    } else if (frame.id != 0 && hasRoom()) {
      encode(0, message, null);
    }
  }

  /** Any byte is a sign of life, so that a long frame on a slow link is not taken for silence. */
  private final class SignsOfLife extends ChannelDuplexHandler {
    /** A decoder that has made nothing of its bytes asks for more, even with auto-read off. */
    @Override
    public void read(ChannelHandlerContext context) {
      if (!paused) {
        context.read();
      }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
      silentBeats = 0;
      reads++;
      context.fireChannelRead(bytes);
    }
  }

  private final class Frames extends SimpleChannelInboundHandler<FrameDecoder.Frame> {
    @Override
    protected void channelRead0(ChannelHandlerContext context, FrameDecoder.Frame frame) {
      if (closeCause == null) {
        deliver(frame);
      }
      listener.frameEnded();
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
      if (channel.isWritable()) {
        silentBeats = 0;
        // In a turn of its own: this event can fire in the middle of the owner's call to send.
        channel.eventLoop().execute(Wire.this::resume);
      }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable error) {
      if (error instanceof TooLongFrameException) {
        refuse(new Response.Refusal(ErrorCode.TOO_LARGE, Text.cause(error)));
      } else {
        Throwable cause =
            error instanceof DecoderException && error.getCause() != null
                ? error.getCause()
                : error;
        close(Text.cause(cause).replaceFirst("(not an SSL/TLS record).*", "$1"));
        if (!(cause instanceof IOException)) {
          context.fireExceptionCaught(cause); // A bug, whose stack the end of the pipeline logs.
        }
      }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
      String cause = requireNonNullElse(closeCause, "the other side closed the connection");
      closeCause = cause;
      watchdog.cancel(false);
      held.forEach(each -> gone(each.whenGone));
      held.clear();
      writeChunk(); // Fails, and so releases it.
      listener.closed(cause);
    }
  }
}
