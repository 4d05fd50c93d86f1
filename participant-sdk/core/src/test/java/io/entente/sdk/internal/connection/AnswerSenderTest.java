package io.entente.sdk.internal.connection;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.entente.protocol.internal.message.Answer;
import io.netty.util.concurrent.DefaultEventExecutor;
import io.netty.util.concurrent.EventExecutor;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class AnswerSenderTest {
  @AutoClose("shutdownGracefully")
  private final EventExecutor loop = new DefaultEventExecutor();

  private final Queue<Long> sent = new ConcurrentLinkedQueue<>();
  private final AtomicLong now = new AtomicLong();
  private final AnswerSender sender =
      new AnswerSender(loop, (id, answer) -> sent.add(id), now::get);

  private List<Consumer<Answer>> slowCalls(int count) {
    List<Consumer<Answer>> replies = LongStream.range(0, count).mapToObj(sender::expect).toList();
    now.addAndGet(SECONDS.toNanos(1));
    return replies;
  }

  @Test
  void anAnswerLeavesWhileAllOtherCallsHang() {
    List<Consumer<Answer>> replies = slowCalls(100);
    for (int i = 0; i < 5; i++) {
      replies.get(i).accept(Answer.done(null));
      int count = i + 1;
      await().pollInterval(Duration.ofMillis(1)).until(() -> sent.size() == count);
    }
  }

  /** A client that closes relies on this. */
  @Test
  void afterTheLastAnswerAllLeaveBeforeTheLoopsNextTask() throws Exception {
    slowCalls(10_000).parallelStream().forEach(reply -> reply.accept(Answer.done(null)));
    assertThat(loop.submit(() -> List.copyOf(sent)).get()).hasSize(10_000).doesNotHaveDuplicates();
  }
}
