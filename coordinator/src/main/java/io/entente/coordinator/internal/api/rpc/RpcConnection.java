package io.entente.coordinator.internal.api.rpc;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.coordinator.internal.api.access.TokenAuthenticator;
import io.entente.coordinator.internal.dispatch.Instance;
import io.entente.coordinator.internal.loop.Loop;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.Names;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.WarningThrottle;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.plan.Plan;
import io.entente.protocol.internal.wire.Wire;
import io.netty.channel.Channel;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One SDK's connection: its handshake, its requests, and the calls to its resources. */
final class RpcConnection implements Wire.Listener {
  private static final Logger LOG = LoggerFactory.getLogger(RpcConnection.class);
  private static final int MAX_UNANSWERED = 16_384;

  private final Channel channel;
  private final Loop loop;
  private final Map<Class<? extends Message>, NoticeHandler> notices;
  private final Response.Welcome terms;
  private final WarningThrottle warnings;
  private final Wire wire;
  private final String address;
  private @Nullable Instance instance;
  private final TokenAuthenticator authenticator;
  private final @Nullable RefusedException turnedAway;
  private Principal who = new Principal(null, Map.of());
  private @Nullable Future<?> tokenWatch;
  private final FrameAdmission.Permit permit;
  private final SendQueue sendQueue;
  private int frameBytes;

  RpcConnection(Channel channel, RpcEndpoint port, @Nullable RefusedException turnedAway) {
    authenticator = port.authenticator;
    this.turnedAway = turnedAway;
    this.channel = channel;
    loop = port.loop;
    notices = port.notices;
    terms = port.terms;
    warnings = port.warnings;
    address = NetUtil.toSocketAddressString((InetSocketAddress) channel.remoteAddress());
    wire = new Wire(channel, port.codec, this);
    permit = port.gate.new Permit(wire, channel.eventLoop());
    // In a turn of its own, since a write may end in the middle of the dispatcher's call.
    sendQueue =
        new SendQueue(
            wire,
            channel.eventLoop(),
            port,
            () -> channel.eventLoop().execute(this::pressureChanged));
  }

  @Override
  public boolean admits(int bytes) {
    frameBytes = bytes;
    return permit.admits(bytes);
  }

  @Override
  public void frameEnded() {
    permit.release();
  }

  @Override
  public void received(long id, Message message) {
    if (instance == null) {
      greet(id, message);
    } else if (message instanceof Answer answer) {
      loop.answered(instance, id, answer);
    } else if (sendQueue.unanswered() >= MAX_UNANSWERED) {
      wire.send(
          id,
          new Response.Refusal(
              ErrorCode.UNAVAILABLE,
              "this connection has " + MAX_UNANSWERED + " requests in flight"));
    } else if (message instanceof Message.Progress news) {
      loop.progressed(instance, news);
      wire.send(id, new Response.Ok());
    } else if (message instanceof Request
        || message instanceof Message.PlainCall
        || message instanceof Message.Announce) {
      Consumer<Response> to = sendQueue.expect(id, message, frameBytes);
      if (to != null) {
        serve(instance, message, to);
      }
    } else if (notices.containsKey(message.getClass())) {
      wire.send(id, notices.get(message.getClass()).take(message, instance, who));
    } else if (message instanceof Message.Leave) {
      loop.retire(instance);
      wire.send(id, new Response.Ok());
    } else {
      wire.refuse(
          new Response.Refusal(
              ErrorCode.INVALID, "unexpected " + message.getClass().getSimpleName()));
    }
  }

  private void serve(Instance from, Message message, Consumer<Response> to) {
    if (message instanceof Request.Report report) {
      request(
          new Request.Report(
              report.xid(), report.began(), report.branch(), report.answer(), from.version()),
          to);
    } else if (message instanceof Message.PlainCall call) {
      loop.request(call, who, to);
    } else if (message instanceof Request request) {
      request(request, to);
    } else {
      announce(from, (Message.Announce) message, to);
    }
  }

  private void greet(long id, Message message) {
    try {
      if (turnedAway != null) {
        throw turnedAway;
      }
      if (!(message instanceof Message.Hello hello)) {
        throw RefusedException.invalid("the first message must be Hello");
      }
      if (hello.minVersion() > Message.VERSION || hello.maxVersion() < Message.OLDEST_VERSION) {
        throw new RefusedException(
            ErrorCode.UNSUPPORTED,
            "the client speaks protocol versions "
                + hello.minVersion()
                + " to "
                + hello.maxVersion()
                + ", and this coordinator "
                + Message.OLDEST_VERSION
                + " to "
                + Message.VERSION);
      }
      who = authenticator.identify(hello.token());
      instance =
          new Instance(
              Names.check("application", hello.application(), Names.LONGEST),
              Names.check("instance", hello.instance(), Names.LONGEST),
              hello.version() == null ? null : Names.checkVersion(hello.version()),
              address,
              sendQueue);
      if (authenticator.hasTokens()) {
        tokenWatch =
            channel.eventLoop().scheduleWithFixedDelay(() -> recheck(hello.token()), 1, 1, SECONDS);
      }
    } catch (RefusedException e) {
      if (turnedAway == null && warnings.allows()) {
        LOG.warn("refused a client at {}: {}", address, Text.printable(e.detail()));
      }
      wire.refuse(Response.Refusal.of(e));
      return;
    }
    // What goes out was admitted under the limits of its day, which may have been higher.
    wire.establish(terms.limits().requestBytes(), Integer.MAX_VALUE, terms.heartbeatMs());
    wire.send(id, terms);
    LOG.info(
        "{} connected from {}{}",
        instance,
        address,
        who.name() == null ? "" : " with token " + who.name());
  }

  /** What it has announced rests on its roles, so a change in them takes a new connection. */
  private void recheck(@Nullable String token) {
    try {
      if (!authenticator.identify(token).equals(who)) {
        wire.close("its token's roles have changed");
      }
    } catch (RefusedException e) {
      wire.refuse(Response.Refusal.of(e));
    }
  }

  /** A foreign protocol is checked by its own routes, and so can come only from there. */
  private void request(Request request, Consumer<Response> to) {
    Plan plan = request.beginning();
    if (plan != null && plan.foreign() != null) {
      to.accept(
          new Response.Refusal(
              ErrorCode.INVALID, "a plan sent over RPC cannot name a foreign protocol"));
    } else {
      loop.request(request, who, to);
    }
  }

  private void announce(Instance from, Message.Announce offer, Consumer<Response> to) {
    try {
      who.require(Principal.Role.PARTICIPANT, offer.resource());
    } catch (RefusedException e) {
      LOG.warn("refused {}: {}", from, e.detail());
      to.accept(Response.Refusal.of(e));
      return;
    }
    loop.announce(
        from,
        offer,
        response -> {
          if (response instanceof Response.Refusal refusal) {
            LOG.warn("refused {}: {}", from, refusal.detail());
          } else {
            LOG.info("{} serves {}", from, offer.resource());
          }
          to.accept(response);
        });
  }

  @Override
  public void refused(long id, Response.Refusal refusal) {
    // An answer that cannot be read would hold its place in the window for ever.
    if (instance == null || id <= 0) {
      wire.refuse(refusal);
    } else {
      wire.send(id, refusal);
    }
  }

  /** A client that does not read its replies is not read from either. */
  @Override
  public void pressureChanged() {
    wire.setReading(!wire.isBacklogged());
    if (instance != null && wire.hasRoom()) {
      loop.resume(instance);
    }
  }

  @Override
  public void closed(String cause) {
    permit.close();
    if (tokenWatch != null) {
      tokenWatch.cancel(false);
    }
    if (instance == null) {
      LOG.debug("{} left before its handshake: {}", address, Text.printable(cause));
    } else {
      LOG.info("{} disconnected: {}", instance, Text.printable(cause));
      loop.disconnected(instance, cause);
    }
  }
}
