package io.entente.coordinator.internal.api.rpc;

import io.entente.coordinator.internal.api.access.TokenAuthenticator;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.wire.MessageTags;
import io.entente.protocol.internal.wire.TaggedCodec;
import io.entente.protocol.internal.wire.Wire;
import io.netty.channel.Channel;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Answers the handshakes at a node that does not lead, with the way to the one that does. */
public final class LeaderRedirect {
  private final TaggedCodec<Message> codec = MessageTags.codec();
  private final TokenAuthenticator authenticator;
  private final Supplier<@Nullable String> leader;

  public LeaderRedirect(TokenAuthenticator authenticator, Supplier<@Nullable String> leader) {
    this.authenticator = authenticator;
    this.leader = leader;
  }

  public void serve(Channel channel) {
    new Visit(channel);
  }

  private final class Visit implements Wire.Listener {
    private final Wire wire;

    Visit(Channel channel) {
      wire = new Wire(channel, codec, this);
    }

    @Override
    public void received(long id, Message message) {
      try {
        if (!(message instanceof Message.Hello hello)) {
          throw RefusedException.invalid("the first message must be Hello");
        }
        authenticator.identify(hello.token());
        wire.send(id, new Response.Redirect(leader.get()));
        wire.close("this node does not lead");
      } catch (RefusedException e) {
        wire.refuse(Response.Refusal.of(e));
      }
    }

    @Override
    public void refused(long id, Response.Refusal refusal) {
      wire.refuse(refusal);
    }

    @Override
    public void closed(String cause) {
      // It held nothing.
    }
  }
}
