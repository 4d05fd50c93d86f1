package io.entente.opentelemetry;

import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.plan.Trace;
import io.entente.sdk.internal.telemetry.ClientObserver;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import io.opentelemetry.context.propagation.TextMapGetter;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The wire's context is always the W3C's, whichever propagators the application has chosen. */
final class TracingObserver implements ClientObserver {
  private static final String PARENT = "traceparent";
  private static final String STATE = "tracestate";
  private static final AttributeKey<String> XID = AttributeKey.stringKey("entente.xid");
  private static final AttributeKey<String> BRANCH = AttributeKey.stringKey("entente.branch");
  private static final AttributeKey<String> PHASE = AttributeKey.stringKey("entente.phase");
  private static final AttributeKey<String> RESOURCE = AttributeKey.stringKey("entente.resource");
  private static final AttributeKey<String> OUTCOME = AttributeKey.stringKey("entente.outcome");

  private final Tracer tracer;

  TracingObserver(Tracer tracer) {
    this.tracer = tracer;
  }

  @Override
  public @Nullable Trace trace() {
    Map<String, String> headers = new HashMap<>();
    W3CTraceContextPropagator.getInstance()
        .inject(Context.current(), headers, (carrier, name, value) -> headers.put(name, value));
    return Trace.of(headers.get(PARENT), headers.get(STATE));
  }

  @Override
  @SuppressWarnings("MustBeClosedChecker") // The watch closes it.
  public Watch began(Invocation call, boolean byCaller) {
    Context parent = parent(call, byCaller);
    String phase = call.phaseKey();
    Span span =
        tracer
            .spanBuilder(phase + " " + call.resource())
            .setParent(parent)
            .setSpanKind(byCaller ? SpanKind.INTERNAL : SpanKind.SERVER)
            .setAttribute(PHASE, phase)
            .setAttribute(RESOURCE, call.resource())
            .startSpan();
    if (!call.isPlain()) {
      span.setAttribute(XID, call.xid()).setAttribute(BRANCH, call.branch());
    }
    return new SpanWatch(span, parent.with(span).makeCurrent());
  }

  private record SpanWatch(Span span, Scope current) implements Watch {
    @Override
    public void undone() {
      current.close();
      span.setAttribute(OUTCOME, "undone").end();
    }

    @Override
    public void ended(Result result, Answer answer, @Nullable Throwable thrown) {
      current.close();
      span.setAttribute(OUTCOME, result.name().toLowerCase(Locale.ROOT));
      if (result == Result.FAILED) {
        span.setStatus(StatusCode.ERROR, answer.explanation());
      }
      if (thrown != null) {
        span.recordException(thrown);
      }
      span.end();
    }
  }

  /** A pool's thread may hold another task's context, so only a caller's own is taken over. */
  private static Context parent(Invocation call, boolean byCaller) {
    Context base = byCaller ? Context.current() : Context.root();
    return call.trace() == null || Span.fromContext(base).getSpanContext().isValid()
        ? base
        : W3CTraceContextPropagator.getInstance().extract(base, call.trace(), new Headers());
  }

  private static final class Headers implements TextMapGetter<Trace> {
    @Override
    @SuppressWarnings("deprecation") // Older versions need it.
    public Iterable<String> keys(Trace trace) {
      return List.of(PARENT, STATE);
    }

    @Override
    public @Nullable String get(@Nullable Trace trace, String name) {
      if (trace == null) {
        return null;
      }
      return switch (name) {
        case PARENT -> trace.traceparent();
        case STATE -> trace.state();
        default -> null;
      };
    }
  }
}
