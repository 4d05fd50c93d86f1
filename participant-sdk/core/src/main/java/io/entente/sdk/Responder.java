package io.entente.sdk;

import io.entente.protocol.internal.Kind;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import java.util.function.Consumer;
import org.slf4j.MDC;

/** What stands behind a served resource: turns an invocation into an answer. */
interface Responder {
  /** The keys in the logging context. */
  String XID = "xid";

  String BRANCH = "branch";

  /** Never throws: what the handler or the store threw goes to {@code onError}. */
  Answer handle(Invocation call, Consumer<Throwable> onError);

  /** Handles a call with its xid and its branch in the logging context. */
  default Answer respond(Invocation call, Consumer<Throwable> onError) {
    try (MDC.MDCCloseable xid = MDC.putCloseable(XID, call.xid());
        MDC.MDCCloseable branch = MDC.putCloseable(BRANCH, call.branch())) {
      return handle(call, onError);
    }
  }

  /** The answer to a call that a resource of this kind does not have. It has run nothing. */
  static Answer misfit(Invocation call, Kind kind) {
    return Answer.of(
        Answer.Verdict.UNREADABLE,
        Text.quote(call.resource()) + " is " + kind + ", and has no " + call.phase());
  }
}
