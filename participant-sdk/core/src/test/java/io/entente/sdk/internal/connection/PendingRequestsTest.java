package io.entente.sdk.internal.connection;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.wire.MessageTags;
import io.entente.protocol.internal.wire.Wire;
import io.netty.channel.embedded.EmbeddedChannel;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PendingRequestsTest implements Wire.Listener {
  private final EmbeddedChannel channel = new EmbeddedChannel();
  private final Wire wire = new Wire(channel, MessageTags.codec(), this);
  private final PendingRequests outstanding = new PendingRequests(Duration.ofDays(1));
  private final PendingRequests.Question commit =
      new PendingRequests.Question(new Request.Commit("x", 1, 0), 0, PendingRequests.Resend.ALWAYS);

  @Override
  public void received(long id, Message message) {}

  @Override
  public void refused(long id, Response.Refusal refusal) {}

  @Override
  public void closed(String cause) {}

  @AfterEach
  void close() {
    channel.finishAndReleaseAll();
  }

  private ErrorCode afterAnUnknownRefusal() {
    outstanding.answered(1, new Response.Refusal(ErrorCode.OTHER, "over a quota"));
    assertThat(commit.response).isCompletedExceptionally();
    return commit.response.handle((none, error) -> ((RefusedException) error).code()).join();
  }

  @Test
  void aNewerCoordinatorsRefusalOfTheOnlyCopyIsARefusal() {
    outstanding.add(commit, wire);
    assertThat(afterAnUnknownRefusal()).isEqualTo(ErrorCode.OTHER);
  }

  @Test
  void itSaysNothingOfACopyThatLeftOnALostConnection() {
    outstanding.add(commit, wire);
    outstanding.connectionLost("reset");
    outstanding.review(wire, "silence");
    assertThat(afterAnUnknownRefusal()).isEqualTo(ErrorCode.UNAVAILABLE);
  }
}
