package io.entente.sdk.internal;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.protocol.ErrorCode;
import io.entente.protocol.RetryPolicy;
import io.entente.protocol.internal.Limits;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.wire.MessageTags;
import io.entente.protocol.internal.wire.TaggedCodec;
import io.entente.protocol.internal.wire.Wire;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.EventExecutor;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The connection to the coordinator, made again whenever it is lost. Any thread may call it. Its
 * futures complete on its event loop, and fail only with a {@link RefusedException}: {@code
 * UNAVAILABLE} if no response came in time.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Timers end with the event loop.
public final class Link implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Link.class);

  /** The cap keeps a returning coordinator from waiting long for its participants. */
  private static final RetryPolicy RECONNECT =
      RetryPolicy.exponential(Duration.ofMillis(50), 2, Duration.ofMillis(500)).jitter(0.5);

  private static final long REVIEW_MS = 100;
  private static final int CONNECT_TIMEOUT_MS = 3000;

  /** Above all that the coordinator's largest settings let it send. */
  private static final int MAX_RECEIVE_BYTES = 128 << 20;

  /** The serving side of the client. Called on the event loop, so it must not block. */
  public interface Peer {
    /** A connection is new. What this asks goes out before any request is sent again. */
    void connected();

    void invoked(Invocation invocation, Consumer<Answer> reply);
  }

  private final Address address;
  private final @Nullable SSLContext tls;
  private final Message.Hello hello;
  private final TaggedCodec<Message> codec = MessageTags.codec();
  private final EventLoop loop =
      new NioEventLoopGroup(1, new DefaultThreadFactory("entente-link")).next();
  private final Outstanding outstanding;
  private final CompletableFuture<Boolean> firstAttempt = new CompletableFuture<>();
  private volatile Limits limits = Limits.DEFAULT;
  private @Nullable Wire established;
  private String lastFailure = "no attempt has ended yet";

  /** The coordinator's no to the token, while that is the latest word from it. */
  private Response.@Nullable Refusal denial;

  private int failures;
  private boolean closed;

  public Link(Address address, @Nullable SSLContext tls, Message.Hello hello, Duration patience) {
    this.tls = tls;
    this.address = address;
    this.hello = hello;
    outstanding = new Outstanding(patience);
  }

  public void start(Peer peer) {
    loop.execute(() -> connect(peer));
    loop.scheduleWithFixedDelay(this::review, REVIEW_MS, REVIEW_MS, MILLISECONDS);
  }

  /** Sends a request, and again as needed. The coordinator may hold it for {@code waitMs}. */
  public CompletableFuture<Response> ask(Request request, long waitMs) {
    return ask(new Outstanding.Question(request, waitMs, true));
  }

  /** Sends a message that means something only on the present connection, if there is one. */
  public CompletableFuture<Response> tell(Message message) {
    return ask(new Outstanding.Question(message, 0, false));
  }

  /** Waits until the first attempt to connect has ended, either way. */
  public void awaitFirstAttempt() {
    firstAttempt.join();
  }

  /** The limits that the coordinator last stated. */
  public Limits limits() {
    return limits;
  }

  public EventExecutor loop() {
    return loop;
  }

  @Override
  public void close() {
    onLoop(
        () -> {
          closed = true;
          outstanding.giveUp(question -> true, "the client was closed");
        });
    firstAttempt.complete(false);
    loop.parent().shutdownGracefully(0, 5, SECONDS).awaitUninterruptibly(10, SECONDS);
  }

  private CompletableFuture<Response> ask(Outstanding.Question question) {
    Runnable add =
        () -> {
          if (closed) {
            question.giveUp("the client was closed");
          } else if (denial != null && !question.resend) {
            question.refuse(denial);
          } else {
            outstanding.add(question, established);
          }
        };
    if (!onLoop(add)) {
      question.giveUp("the client was closed");
    }
    return question.response;
  }

  private boolean onLoop(Runnable task) {
    if (loop.inEventLoop()) {
      task.run();
      return true;
    }
    try {
      loop.execute(task);
      return true;
    } catch (RejectedExecutionException e) {
      return false;
    }
  }

  private void review() {
    outstanding.review(
        established,
        established == null
            ? "cannot reach the coordinator at " + address + ": " + lastFailure
            : "the coordinator at " + address + " did not answer");
  }

  private void connect(Peer peer) {
    if (closed) {
      return;
    }
    InetSocketAddress remote;
    try {
      remote = address.resolve(failures);
    } catch (UnknownHostException e) {
      lost(peer, "unknown host " + Text.cause(e));
      return;
    }
    ChannelFuture connecting =
        new Bootstrap()
            .group(loop)
            .channel(NioSocketChannel.class)
            .option(ChannelOption.TCP_NODELAY, true)
            .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_TIMEOUT_MS)
            .handler(new ChannelInboundHandlerAdapter())
            .connect(remote);
    connecting.addListener(
        done -> {
          if (done.isSuccess()) {
            secure(connecting.channel());
            new Connection(connecting.channel(), peer).wire.send(0, hello);
          } else {
            denial = null;
            lost(peer, Text.cause(requireNonNullElse(done.cause().getCause(), done.cause())));
          }
        });
  }

  private void secure(Channel channel) {
    if (tls != null) {
      SSLEngine engine =
          tls.createSSLEngine(address.host().replaceAll("[\\[\\]]", ""), address.port());
      engine.setUseClientMode(true);
      SSLParameters parameters = engine.getSSLParameters();
      parameters.setEndpointIdentificationAlgorithm(
          "HTTPS"); // Netty 4.1 checks no host name by itself.
      engine.setSSLParameters(parameters);
      channel.pipeline().addLast(new SslHandler(engine));
    }
  }

  private void lost(Peer peer, String cause) {
    established = null;
    if (closed) {
      return;
    }
    if (failures == 0 || !cause.equals(lastFailure)) {
      LOG.warn(
          "no connection to the coordinator at {}: {}; trying again",
          address,
          Text.printable(cause));
    }
    lastFailure = cause;
    failures = Math.max(failures, failures + 1); // Saturates.
    outstanding.connectionLost(cause);
    if (denial != null) {
      outstanding.refuseUnsent(denial);
    }
    firstAttempt.complete(false);
    loop.schedule(
        () -> connect(peer),
        RECONNECT
            .next(failures, Duration.ZERO, Duration.ZERO, ThreadLocalRandom.current())
            .orElseThrow()
            .toMillis(),
        MILLISECONDS);
  }

  private final class Connection implements Wire.Listener {
    private final Wire wire;
    private final Peer peer;

    Connection(Channel channel, Peer peer) {
      this.peer = peer;
      wire = new Wire(channel, codec, this);
    }

    @Override
    public void received(long id, Message message) {
      if (message instanceof Invocation invocation) {
        peer.invoked(invocation, answer -> onLoop(() -> wire.send(id, answer)));
      } else if (message instanceof Response.Welcome welcome) {
        welcomed(welcome);
      } else if (id == 0 && message instanceof Response.Refusal refusal) {
        denial = refusal.code() == ErrorCode.UNAUTHENTICATED ? refusal : null;
        wire.close("it refused the connection: " + refusal.detail());
      } else if (message instanceof Response response) {
        outstanding.answered(id, response);
      }
    }

    private void welcomed(Response.Welcome welcome) {
      limits = welcome.limits();
      wire.establish(MAX_RECEIVE_BYTES, welcome.limits().requestBytes(), welcome.heartbeatMs());
      established = wire;
      denial = null;
      failures = 0;
      LOG.info("connected to the coordinator at {}", address);
      peer.connected();
      review();
      firstAttempt.complete(true);
    }

    @Override
    public void refused(long id, Response.Refusal refusal) {
      if (id < 0) {
        wire.send(id, Answer.failed(refusal.detail()));
      } else if (id == 0) {
        wire.close(refusal.detail());
      } else if (refusal.code() == ErrorCode.TOO_LARGE) {
        outstanding.unsendable(id, refusal);
      } else {
        // A response that cannot be read says nothing about what the request did.
        outstanding.answered(id, new Response.Refusal(ErrorCode.UNAVAILABLE, refusal.detail()));
      }
    }

    @Override
    public void closed(String cause) {
      lost(
          peer,
          established == null && tls == null && cause.startsWith("the other side")
              ? cause + " (does it need TLS?)"
              : cause);
    }
  }
}
