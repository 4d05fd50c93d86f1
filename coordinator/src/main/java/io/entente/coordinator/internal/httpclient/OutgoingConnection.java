package io.entente.coordinator.internal.httpclient;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestEncoder;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseDecoder;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpStatusClass;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.ssl.SslCloseCompletionEvent;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A connection to another server, which carries one exchange at a time. After each, it goes back to
 * its pool or is closed. Use it only on the pool's thread.
 *
 * <p>Flushing a request and ending a response are tasks of their own. The thread then reads all its
 * sockets, handles all the answers and writes all the calls, which costs less than by turns.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel.
public final class OutgoingConnection {
  /** Netty copies all that it is given to write, even if the socket takes little of it. */
  private static final int SLICE_BYTES = 32 << 10;

  private static final int MAX_LINE_BYTES = 16 << 10;

  /** No budget counts a head, and one of many short lines takes dozens of times its size. */
  private static final int MAX_HEADER_BYTES = 64 << 10;

  /** Takes a response. None of its methods is called before {@link #send} has returned. */
  public interface Receiver {
    /** Takes the final head, and may break the exchange off by throwing. */
    void head(HttpResponse head) throws IOException;

    /** Takes a part of the body, which it must not keep. It may throw too. */
    void part(ByteBuf part) throws IOException;

    /** Hears once that the response is whole or, given a cause, that it never will be. */
    void ended(@Nullable Throwable failure);
  }

  private enum Step {
    IDLE,
    AWAITING_HEAD,
    READING_BODY,
    WHOLE
  }

  private final Channel channel;
  private final Consumer<OutgoingConnection> whenFree;
  private final Decoder decoder = new Decoder();
  private Step step = Step.IDLE;
  private @Nullable Receiver receiver;
  private boolean written;
  private boolean keepAlive;

  /** When it last went back to its pool, by {@link System#nanoTime}. */
  long idleSince;

  OutgoingConnection(Channel channel, Consumer<OutgoingConnection> whenFree) {
    this.channel = channel;
    this.whenFree = whenFree;
    channel.pipeline().addLast(decoder, new HttpRequestEncoder(), new Reader());
  }

  /**
   * Sends a request, whose head has the body's length. The body is written as the socket takes it,
   * so a call holds no copy of it, however slowly it is read.
   */
  public void send(HttpRequest head, ByteBuf body, Receiver to) {
    receiver = to;
    step = Step.AWAITING_HEAD;
    written = false;
    channel.write(head, channel.voidPromise());
    writeSlice(body);
  }

  private void writeSlice(ByteBuf body) {
    ByteBuf slice = body.readRetainedSlice(Math.min(SLICE_BYTES, body.readableBytes()));
    boolean last = !body.isReadable();
    channel
        .write(last ? new DefaultLastHttpContent(slice) : new DefaultHttpContent(slice))
        .addListener(
            (ChannelFuture sent) -> {
              if (sent.isSuccess() && !last) {
                writeSlice(body);
                return;
              }
              body.release();
              written = sent.isSuccess();
              if (!written) {
                fail(sent.cause());
              }
            });
    channel.eventLoop().execute(channel::flush);
  }

  /** Gives it back without having sent anything. */
  public void giveBack() {
    whenFree.accept(this);
  }

  /** Stops reading the response until {@link #resume}. What has been read is still passed on. */
  public void pause() {
    channel.config().setAutoRead(false);
  }

  /** Any thread may call it. */
  public void resume() {
    channel.eventLoop().execute(() -> channel.config().setAutoRead(true));
  }

  /** Drops the exchange, and all of its request that is unsent. Its receiver hears no more. */
  public void abort() {
    receiver = null;
    step = Step.IDLE;
    if (channel.isOpen()) {
      channel.config().setOption(ChannelOption.SO_LINGER, 0);
      channel.pipeline().firstContext().close(); // Past TLS, which would wait to say goodbye.
    }
  }

  boolean isActive() {
    return channel.isActive();
  }

  void close() {
    channel.close();
  }

  private void fail(Throwable cause) {
    Receiver waiting = receiver;
    Throwable failure = step == Step.WHOLE ? null : cause;
    abort();
    if (waiting != null) {
      channel.eventLoop().execute(() -> waiting.ended(failure));
    }
  }

  private void take(HttpObject part) throws IOException {
    Receiver to = receiver;
    if (to == null || step == Step.WHOLE) {
      throw new IOException("it answered what was not asked");
    } else if (part.decoderResult().isFailure()) {
      // Netty's own words would repeat a part of it, which may hold a secret.
      throw new IOException(
          channel.isActive()
              ? "the response is not well-formed HTTP, or its head is too long"
              : "the connection was closed");
    }
    if (part instanceof HttpResponse head && isFinal(head.status())) {
      step = Step.READING_BODY;
      keepAlive = HttpUtil.isKeepAlive(head);
      to.head(head);
    } else if (part instanceof HttpContent content && step == Step.READING_BODY) {
      to.part(content.content());
      if (content instanceof LastHttpContent) {
        step = Step.WHOLE;
        channel.eventLoop().execute(() -> finish(to));
      }
    }
  }

  private static boolean isFinal(HttpResponseStatus status) throws IOException {
    if (status.equals(HttpResponseStatus.SWITCHING_PROTOCOLS)) {
      throw new IOException("it switched to another protocol");
    }
    return status.codeClass() != HttpStatusClass.INFORMATIONAL;
  }

  /** Comes after all that was read, so that no stray byte can pass for the next call's answer. */
  private void finish(Receiver served) {
    if (!served.equals(receiver)) {
      return; // The exchange has been dropped meanwhile, or its connection has closed.
    }
    receiver = null;
    step = Step.IDLE;
    if (!written || decoder.hasExcess()) {
      abort();
    } else if (keepAlive) {
      channel.config().setAutoRead(true);
      giveBack();
    } else {
      close();
    }
    served.ended(null);
  }

  private final class Reader extends ChannelInboundHandlerAdapter {
    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      try {
        if (message instanceof HttpObject part) {
          take(part);
        }
      } catch (IOException e) {
        fail(e);
      } finally {
        ReferenceCountUtil.release(message);
      }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
      if (step == Step.IDLE && decoder.hasExcess()) {
        abort();
      }
    }

    /** A server that has ended TLS may wait for us to do so before it closes the socket. */
    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
      if (event instanceof SslCloseCompletionEvent closed && closed.isSuccess()) {
        close();
      }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
      fail(new IOException("the connection was closed"));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable error) {
      fail(error);
    }
  }

  private static final class Decoder extends HttpResponseDecoder {
    private boolean betweenResponses = true;

    Decoder() {
      super(settings());
    }

    private static HttpDecoderConfig settings() {
      HttpDecoderConfig settings =
          new HttpDecoderConfig()
              .setMaxInitialLineLength(MAX_LINE_BYTES)
              .setMaxHeaderSize(MAX_HEADER_BYTES)
              .setMaxChunkSize(SLICE_BYTES)
              .setAllowDuplicateContentLengths(true)
              .setValidateHeaders(false); // An odd header must not undo a success.
      try {
        return settings.setStrictLineParsing(false);
      } catch (NoSuchMethodError e) {
        return settings; // An application has given the test kit a Netty that is never strict.
      }
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out)
        throws Exception {
      super.decode(context, in, out);
      betweenResponses = !out.isEmpty() && out.get(out.size() - 1) instanceof LastHttpContent;
    }

    /** Whether anything has followed the end of the latest response. */
    boolean hasExcess() {
      return !betweenResponses;
    }
  }
}
