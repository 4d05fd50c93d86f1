package io.entente.coordinator.internal.storage.replication.log;

import io.entente.coordinator.internal.storage.journal.JournalException;
import io.entente.protocol.internal.wire.TaggedCodec;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;

/** Commands and states as bytes. A tag is never reused. Safe for many threads. */
public final class RaftEntryCodec {
  private final TaggedCodec<RaftCommand> commands =
      new TaggedCodec<>(
          Map.of(
              1, RaftCommand.Open.class,
              2, RaftCommand.Part.class,
              3, RaftCommand.Hello.class,
              4, RaftCommand.Admit.class,
              5, RaftCommand.Dismiss.class));
  private final TaggedCodec<ReplicaState> states = new TaggedCodec<>(Map.of(1, ReplicaState.class));

  public Message encode(RaftCommand command) {
    return message(encode(commands, command));
  }

  byte[] encode(ReplicaState state) {
    return encode(states, state);
  }

  RaftCommand command(byte[] bytes) {
    return decode(commands, bytes);
  }

  public ReplicaState state(byte[] bytes) {
    return decode(states, bytes);
  }

  static Message message(byte[] bytes) {
    return Message.valueOf(UnsafeByteOperations.unsafeWrap(bytes));
  }

  private static <T> byte[] encode(TaggedCodec<T> codec, T value) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try {
      codec.write(value, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toByteArray();
  }

  private static <T> T decode(TaggedCodec<T> codec, byte[] bytes) {
    try {
      return codec.readAll(bytes).get(0);
    } catch (IOException e) {
      throw new JournalException(
          "a Raft entry cannot be read; is this node's release older than its leader's?", e);
    }
  }
}
