package io.entente.sdk.internal.connection;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.plan.Limits;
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
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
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
public final class CoordinatorLink implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(CoordinatorLink.class);

  private static final long REVIEW_MS = 100;
  private static final int CONNECT_TIMEOUT_MS = 3000;
  private static final int MAX_LOGGED = 20;

  /** Above all that the coordinator's largest settings let it send. */
  private static final int MAX_RECEIVE_BYTES = 128 << 20;

  /** The serving side of the client. Called on the event loop, so it must not block. */
  public interface Peer {
    /** A connection is new. What this asks goes out before any request is sent again. */
    void connected();

    void invoked(Invocation invocation, Consumer<Answer> reply);

    void called(Message.PlainCall call, Consumer<Answer> reply);
  }

  /**
   * The coordinator as one connection found it.
   *
   * @param connection the connection's number, from 1
   * @param id null for a temporary coordinator
   */
  public record Coordinator(long connection, @Nullable String id) {}

  private final AddressRotation rotation;
  private final @Nullable SSLContext tls;
  private final Message.Hello hello;
  private final TaggedCodec<Message> codec = MessageTags.codec();
  private final EventLoop loop =
      new NioEventLoopGroup(1, new DefaultThreadFactory("entente-link")).next();
  private final PendingRequests outstanding;

  /** Requests that leave ahead of the next other one, or at the next review. */
  private final Queue<PendingRequests.Question> deferred = new ConcurrentLinkedQueue<>();

  private final LeaderSearch search;
  private final CompletableFuture<Boolean> firstAttempt = new CompletableFuture<>();
  private final AtomicLong connections = new AtomicLong();
  private volatile Limits limits = Limits.DEFAULT;
  private volatile @Nullable Coordinator coordinator;
  private volatile @Nullable Wire established;
  private String lastFailure = "no attempt has ended yet";

  /** The coordinator's no to the token, while that is the latest word from it. */
  private volatile Response.@Nullable Refusal denial;

  /** The causes that have been logged since the last connection. */
  private final Set<String> logged = new HashSet<>();

  private @Nullable Channel latest;
  private volatile boolean closed;

  /** Whether the latest connection is being left for a leader that has been found elsewhere. */
  private boolean moving;

  public CoordinatorLink(
      List<CoordinatorAddress> addresses,
      @Nullable SSLContext tls,
      Message.Hello hello,
      Duration patience) {
    this.tls = tls;
    rotation = new AddressRotation(addresses);
    this.hello = hello;
    outstanding = new PendingRequests(patience);
    search = new LeaderSearch(rotation.given(), this::dial, hello, codec, this::moveTo);
  }

  public void start(Peer peer) {
    loop.execute(() -> connect(peer));
    loop.scheduleWithFixedDelay(this::review, REVIEW_MS, REVIEW_MS, MILLISECONDS);
    loop.scheduleWithFixedDelay(
        () -> search.look(established), LeaderSearch.LOOK_MS, LeaderSearch.LOOK_MS, MILLISECONDS);
  }

  /** Sends a request, and again as needed. The coordinator may hold it for {@code waitMs}. */
  public CompletableFuture<Response> ask(Request request, long waitMs) {
    return ask(new PendingRequests.Question(request, waitMs, PendingRequests.Resend.ALWAYS));
  }

  /**
   * The same for a request that nobody waits for. It leaves together with the next one, so it costs
   * no wake-up here and no sync of its own on the coordinator.
   */
  public CompletableFuture<Response> askLater(Request request) {
    PendingRequests.Question question =
        new PendingRequests.Question(request, 0, PendingRequests.Resend.ALWAYS);
    deferred.add(question);
    if (closed && deferred.remove(question)) {
      question.giveUp("the client was closed");
    }
    return question.response;
  }

  /** Sends a message that means something only on the present connection, if there is one. */
  public CompletableFuture<Response> tell(Message message) {
    return ask(new PendingRequests.Question(message, 0, PendingRequests.Resend.ON_THIS_CONNECTION));
  }

  /** Like {@link #tell}, but any refusal is final. */
  public CompletableFuture<Response> tellOnce(Message message) {
    return ask(new PendingRequests.Question(message, 0, PendingRequests.Resend.NEVER));
  }

  /**
   * Sends a plain call at most once. If it may have run and has no response, that is CALL_FAILED.
   */
  public CompletableFuture<Response> call(Message.PlainCall call) {
    return ask(
        new PendingRequests.Question(call, Limits.MAX_CALL_MS, PendingRequests.Resend.WAITS_ONCE));
  }

  /** Whether it is connected, and the coordinator keeps up with what it sends. Event loop only. */
  public boolean hasRoom() {
    Wire wire = established;
    return wire != null && wire.hasRoom();
  }

  /** How many requests have no response yet. */
  public int inFlight() {
    return outstanding.size();
  }

  /** How many connections it has made after its first. */
  public long reconnects() {
    return Math.max(0, connections.get() - 1);
  }

  /** Waits until it has connected, or has tried every address once. */
  public void awaitFirstAttempt() {
    firstAttempt.join();
  }

  /** The limits that the coordinator last stated. */
  public Limits limits() {
    return limits;
  }

  /** The coordinator of the latest connection, or null if there has been none. */
  public @Nullable Coordinator coordinator() {
    return coordinator;
  }

  public boolean isConnected() {
    return established != null;
  }

  /** Whether the coordinator is there, and has refused the token. */
  public boolean isDenied() {
    return denial != null;
  }

  public EventExecutor loop() {
    return loop;
  }

  @Override
  public void close() {
    onLoop(
        () -> {
          closed = true;
          addDeferred();
          search.stop();
          outstanding.giveUp(question -> true, "the client was closed");
          if (latest != null) {
            // An event loop of Netty 4.2 that is stopped while it runs a task may close nothing.
            latest.close();
          }
        });
    firstAttempt.complete(false);
    loop.parent().shutdownGracefully(0, 5, SECONDS).awaitUninterruptibly(10, SECONDS);
  }

  private CompletableFuture<Response> ask(PendingRequests.Question question) {
    Runnable add =
        () -> {
          addDeferred();
          add(question);
        };
    if (!onLoop(add)) {
      question.giveUp("the client was closed");
    }
    return question.response;
  }

  private void addDeferred() {
    for (PendingRequests.Question next = deferred.poll(); next != null; next = deferred.poll()) {
      add(next);
    }
  }

  private void add(PendingRequests.Question question) {
    if (closed) {
      question.giveUp("the client was closed");
    } else if (denial != null && question.resend.needsConnection()) {
      question.refuse(denial);
    } else {
      outstanding.add(question, established);
    }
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
    addDeferred();
    outstanding.review(
        established,
        established == null
            ? "cannot reach the coordinator at " + rotation + ": " + lastFailure
            : "the coordinator at " + rotation.current() + " did not answer");
  }

  private void connect(Peer peer) {
    if (closed) {
      return;
    }
    InetSocketAddress remote;
    try {
      remote = rotation.resolve();
    } catch (UnknownHostException e) {
      lost(peer, "unknown host " + Text.cause(e));
      return;
    }
    ChannelFuture connecting = dial(rotation.current(), remote);
    search.watch(rotation.hasOthers() ? remote : null);
    latest = connecting.channel();
    connecting.addListener(
        done -> {
          if (done.isSuccess()) {
            new Connection(connecting.channel(), peer).wire.send(0, hello);
          } else {
            denial = null;
            lost(peer, Text.cause(requireNonNullElse(done.cause().getCause(), done.cause())));
          }
        });
  }

  private void moveTo(CoordinatorAddress leader, InetSocketAddress at) {
    if (latest != null && latest.isOpen()) {
      LOG.warn("the coordinator at {} is silent, and {} now leads", rotation.current(), leader);
      rotation.goTo(leader, at);
      moving = true;
      // From the head of the pipeline, since TLS would wait for the silent node to take its
      // goodbye.
      latest.pipeline().firstContext().close();
    }
  }

  private ChannelFuture dial(CoordinatorAddress address, InetSocketAddress remote) {
    ChannelFuture connecting =
        new Bootstrap()
            .group(loop)
            .channel(NioSocketChannel.class)
            .option(ChannelOption.TCP_NODELAY, true)
            .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_TIMEOUT_MS)
            .handler(new ChannelInboundHandlerAdapter())
            .connect(remote);
    return connecting.addListener(
        done -> {
          if (done.isSuccess()) {
            secure(connecting.channel(), address);
          }
        });
  }

  private void secure(Channel channel, CoordinatorAddress address) {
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
    search.stop();
    if (closed) {
      return;
    }
    if (moving) {
      moving = false;
      outstanding.connectionLost("it is silent, and another node leads");
      connect(peer);
      return;
    }
    if (logged.size() < MAX_LOGGED && logged.add(cause)) {
      LOG.warn(
          "no connection to the coordinator at {}: {}; trying again",
          rotation.current(),
          Text.printable(cause));
    }
    lastFailure = cause;
    outstanding.connectionLost(cause);
    if (denial != null) {
      outstanding.refuseUnsent(denial);
    }
    long waitMs = rotation.moveOn();
    if (waitMs > 0) {
      firstAttempt.complete(false);
    }
    loop.schedule(() -> connect(peer), waitMs, MILLISECONDS);
  }

  private final class Connection implements Wire.Listener {
    private final Wire wire;
    private final AnswerSender answers;
    private final Peer peer;
    private boolean welcomed;
    private boolean redirected;

    Connection(Channel channel, Peer peer) {
      this.peer = peer;
      wire = new Wire(channel, codec, this);
      answers = new AnswerSender(loop, wire::send, System::nanoTime);
      if (rotation.isClustered()) {
        // A frozen node still accepts connections.
        loop.schedule(
            () -> {
              if (!welcomed) {
                wire.close("it is silent");
              }
            },
            CONNECT_TIMEOUT_MS,
            MILLISECONDS);
      }
    }

    @Override
    public void received(long id, Message message) {
      if (message instanceof Invocation invocation) {
        peer.invoked(invocation, answers.expect(id));
      } else if (message instanceof Message.PlainCall call) {
        peer.called(call, answers.expect(id));
      } else if (message instanceof Response.Welcome welcome) {
        welcomed(welcome);
      } else if (message instanceof Response.Redirect redirect && !welcomed) {
        denial = null;
        redirected = rotation.follow(redirect.leader());
        wire.close("its cluster has no leader");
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
      coordinator = new Coordinator(connections.incrementAndGet(), welcome.coordinator());
      established = wire;
      denial = null;
      welcomed = true;
      rotation.arrived();
      logged.clear();
      LOG.info("connected to the coordinator at {}", rotation.current());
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
        outstanding.unreadable(id, refusal.detail());
      }
    }

    @Override
    public void closed(String cause) {
      if (redirected && !moving) {
        connect(peer);
        return;
      }
      lost(
          peer,
          established == null && tls == null && cause.startsWith("the other side")
              ? cause + " (does it need TLS?)"
              : cause);
    }
  }
}
