package io.entente.sdk;

import io.entente.protocol.internal.Kind;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import java.util.function.Consumer;

/** What stands behind a served resource: turns an invocation into an answer. */
interface Responder {
  /** Never throws: what the handler or the store threw goes to {@code onError}. */
  Answer handle(Invocation call, Consumer<Throwable> onError);

  /** The answer to a call that a resource of this kind does not have. It has run nothing. */
  static Answer misfit(Invocation call, Kind kind) {
    return Answer.of(
        Answer.Verdict.UNREADABLE,
        Text.quote(call.resource()) + " is " + kind + ", and has no " + call.phase());
  }
}
