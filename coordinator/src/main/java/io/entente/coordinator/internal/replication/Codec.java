package io.entente.coordinator.internal.replication;

import io.entente.coordinator.internal.journal.JournalException;
import io.entente.protocol.internal.wire.TaggedCodec;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;

/** Commands and states as bytes. A tag is never reused. Safe for many threads. */
final class Codec {
  private final TaggedCodec<Command> commands =
      new TaggedCodec<>(
          Map.of(
              1, Command.Open.class,
              2, Command.Part.class,
              3, Command.Hello.class,
              4, Command.Admit.class,
              5, Command.Dismiss.class));
  private final TaggedCodec<ReplicaState> states = new TaggedCodec<>(Map.of(1, ReplicaState.class));

  Message encode(Command command) {
    return message(encode(commands, command));
  }

  byte[] encode(ReplicaState state) {
    return encode(states, state);
  }

  Command command(byte[] bytes) {
    return decode(commands, bytes);
  }

  ReplicaState state(byte[] bytes) {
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
