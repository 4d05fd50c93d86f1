package io.entente.sdk.internal.connection;

import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.wire.TaggedCodec;
import io.entente.protocol.internal.wire.Wire;
import io.netty.channel.ChannelFuture;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Asks the other nodes of a cluster who leads, while the one that the client is connected to is
 * silent. The client moves only once another node has welcomed it, so a leader that is merely busy
 * keeps its connections. It runs on the link's event loop.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Nothing follows a close.
final class LeaderSearch {
  static final long LOOK_MS = 100;

  // Time is counted in looks, so that a pause of this process is not blamed on the node.
  private static final int PING_AFTER = 3;
  private static final int SEARCH_AFTER = 6;
  private static final int PROBE_FOR = 8;
  private static final int EAGER_FOR = 20;
  private static final int SLOW_EVERY = 5;

  private final List<CoordinatorAddress> given;
  private final BiFunction<CoordinatorAddress, InetSocketAddress, ChannelFuture> dial;
  private final Message.Hello hello;
  private final TaggedCodec<Message> codec;
  private final BiConsumer<CoordinatorAddress, InetSocketAddress> found;
  private @Nullable InetSocketAddress watched;
  private @Nullable Probe probe;
  private long reads;
  private int silentLooks;
  private int turn;

  LeaderSearch(
      List<CoordinatorAddress> given,
      BiFunction<CoordinatorAddress, InetSocketAddress, ChannelFuture> dial,
      Message.Hello hello,
      TaggedCodec<Message> codec,
      BiConsumer<CoordinatorAddress, InetSocketAddress> found) {
    this.given = given;
    this.dial = dial;
    this.hello = hello;
    this.codec = codec;
    this.found = found;
  }

  /** Takes the address of a new connection, or null if no other node could take its place. */
  void watch(@Nullable InetSocketAddress node) {
    watched = node;
    reads = 0;
    silentLooks = 0;
    endProbe();
  }

  void stop() {
    watch(null);
  }

  /** Takes the watched connection, or null before its handshake has ended. */
  void look(@Nullable Wire wire) {
    if (watched == null) {
      return;
    }
    if (wire != null && wire.reads() != reads) {
      reads = wire.reads();
      silentLooks = 0;
      endProbe();
    } else if (++silentLooks == PING_AFTER && wire != null) {
      wire.ping();
    } else if (probe != null && probe.leads) {
      // A look after the welcome, by which the watched node would have spoken if it were the same.
      Probe winner = probe;
      if (++winner.looksSinceWelcome > 1) {
        stop();
        found.accept(winner.address, winner.remote);
      }
    } else if (silentLooks >= SEARCH_AFTER && isProbeDue()) {
      askNext();
    }
  }

  /** It asks often for as long as an election usually takes, and then spares the other nodes. */
  private boolean isProbeDue() {
    return probe == null
        ? silentLooks < EAGER_FOR || silentLooks % SLOW_EVERY == 0
        : ++probe.looks > PROBE_FOR;
  }

  private void askNext() {
    endProbe();
    for (int i = 0; i <= given.size() && probe == null; i++) {
      turn++;
      ask(given.get(Math.floorMod(turn, given.size())), false);
    }
  }

  private void ask(CoordinatorAddress address, boolean named) {
    try {
      InetSocketAddress remote = address.resolve(turn / given.size());
      if (!remote.equals(watched)) {
        Probe started = new Probe(address, remote, named);
        probe = started;
        started.connecting.addListener(done -> started.connected(done.isSuccess()));
      }
    } catch (UnknownHostException e) {
      probe = null; // The next look asks another.
    }
  }

  private void endProbe() {
    Probe ended = probe;
    probe = null;
    if (ended != null) {
      ended.connecting.channel().close();
    }
  }

  /** A handshake with one node, on a connection that is used for nothing else. */
  private final class Probe implements Wire.Listener {
    private final CoordinatorAddress address;
    private final InetSocketAddress remote;
    private final boolean named;
    private final ChannelFuture connecting;
    private boolean leads;
    private int looks;
    private int looksSinceWelcome;

    Probe(CoordinatorAddress address, InetSocketAddress remote, boolean named) {
      this.address = address;
      this.remote = remote;
      this.named = named;
      connecting = dial.apply(address, remote);
    }

    void connected(boolean success) {
      if (success) {
        new Wire(connecting.channel(), codec, this).send(0, hello);
      } else {
        closed("it cannot be reached");
      }
    }

    @Override
    public void received(long id, Message message) {
      if (!equals(probe) || leads) {
        return;
      }
      if (message instanceof Response.Welcome) {
        leads = true;
        return;
      }
      endProbe();
      if (message instanceof Response.Redirect redirect && redirect.leader() != null && !named) {
        try {
          ask(CoordinatorAddress.parse(redirect.leader()), true);
        } catch (RefusedException e) {
          probe = null; // The next look asks another.
        }
      }
    }

    @Override
    public void refused(long id, Response.Refusal refusal) {
      closed(refusal.detail());
    }

    @Override
    public void closed(String cause) {
      if (equals(probe)) {
        endProbe();
      }
    }
  }
}
