package io.entente.sdk.internal.client;

import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.plan.Limits;
import io.entente.protocol.internal.plan.ResourceKind;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What stands behind a served resource: turns an invocation into an answer. */
public interface InvocationHandler {
  /** Never throws: what the handler or the store threw goes to {@code onError}. */
  Answer handle(Invocation call, Consumer<Throwable> onError);

  /** Whether it answers this call with no I/O and none of the user's code, so on any thread. */
  default boolean answersAtOnce(Invocation call) {
    return false;
  }

  /** Whether it has {@link #handleGroup}. */
  default boolean takesGroups() {
    return false;
  }

  /**
   * Handles calls of one phase in one local transaction. After a null or an exception, each has to
   * be handled alone.
   *
   * @param starting hears of each call just before its handler runs
   */
  default @Nullable List<Answer> handleGroup(List<Invocation> calls, Consumer<Invocation> starting)
      throws Exception {
    throw new UnsupportedOperationException("this resource takes no groups");
  }

  /** Whether it takes the branches of a job's split task, and those alone. */
  default boolean takesSplits() {
    return false;
  }

  /** The answer in place of a result that is too large, or null if it is not. */
  static @Nullable Answer excess(Json result, Limits limits) {
    return result.size() <= limits.payloadBytes()
        ? null
        : Answer.of(
            Answer.Verdict.HOPELESS,
            "the result has " + result.size() + " bytes; the limit is " + limits.payloadBytes());
  }

  /** The answer to a call that a resource of this kind does not have. It has run nothing. */
  static Answer misfit(Invocation call, ResourceKind kind) {
    return Answer.of(
        Answer.Verdict.UNREADABLE,
        Text.quote(call.resource()) + " is " + kind + ", and has no " + call.phase());
  }
}
