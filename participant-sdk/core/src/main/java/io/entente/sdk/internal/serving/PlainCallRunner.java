package io.entente.sdk.internal.serving;

import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.plan.Limits;
import io.entente.protocol.internal.plan.ResourceKind;
import io.entente.sdk.CallHandler;
import io.entente.sdk.EntenteException;
import io.entente.sdk.Rejected;
import io.entente.sdk.Resource;
import io.entente.sdk.internal.client.InvocationHandler;
import io.entente.sdk.internal.client.Payloads;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A user's service: turns a plain call into an answer. */
public record PlainCallRunner<I extends @Nullable Object, R extends @Nullable Object>(
    Resource<I, R> resource, CallHandler<I, R> service, Payloads payloads, Supplier<Limits> limits)
    implements InvocationHandler {
  @Override
  public Answer handle(Invocation call, Consumer<Throwable> onError) {
    if (!call.isPlain()) {
      return InvocationHandler.misfit(call, ResourceKind.SERVICE);
    }
    I input;
    try {
      input = payloads.read("input", call.input(), payloads.types.typesOf(resource).input());
    } catch (EntenteException e) {
      return Answer.of(Answer.Verdict.UNREADABLE, Text.cause(e));
    }
    try {
      Json result =
          payloads.write("result", service.call(input), payloads.types.typesOf(resource).result());
      Answer excess = InvocationHandler.excess(result, limits.get());
      return excess != null ? excess : Answer.done(result);
    } catch (Rejected e) {
      return Answer.rejected(Text.cause(e));
    } catch (Throwable e) {
      onError.accept(e);
      return Answer.failed(e.toString());
    }
  }
}
