package io.entente.spring.internal.startup;

import io.entente.spring.internal.startup.bytecode.Expression;
import io.entente.spring.internal.startup.bytecode.KnownTypes;
import io.entente.spring.internal.startup.bytecode.MethodReader;
import io.entente.spring.internal.startup.flow.CallFrame;
import io.entente.spring.internal.startup.flow.CallSite;
import io.entente.spring.internal.startup.flow.Callee;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Tells what is lost when a statement discards a future. It follows the stages before it as far as
 * nothing else holds them.
 */
final class DroppedFutures {
  private static final Pattern HANDLERS = Pattern.compile("(exceptionally|handle|whenComplete).*");

  /** What the transaction misses. */
  enum Loss {
    WORK(
        "starts work that the transaction does not wait for",
        "join the future, or end the chain with block()"),
    FAILURE(
        "would commit after its task has failed",
        "join the future, or give the task to the Executor bean's execute");

    final String action;
    final String remedy;

    Loss(String action, String remedy) {
      this.action = action;
      this.remedy = remedy;
    }
  }

  private final Analysis analysis;
  private final ThreadHandOffs threads;
  private final Set<CallSite> seen = Collections.newSetFromMap(new IdentityHashMap<>());

  /** Each stage, and whether it or a later one handles failures. */
  private final Map<CallSite, Boolean> stages = new LinkedHashMap<>();

  private DroppedFutures(Analysis analysis, ThreadHandOffs threads) {
    this.analysis = analysis;
    this.threads = threads;
  }

  /** Null if the call's future is kept, or if nothing is lost with it. */
  static @Nullable Loss lossAt(Analysis analysis, ThreadHandOffs threads, CallSite call) {
    if (call.source == null || !call.frame.method.discards(call.source)) {
      return null;
    }
    DroppedFutures chain = new DroppedFutures(analysis, threads);
    chain.add(call.source, call.frame, false);
    return chain.loss();
  }

  private void add(Expression future, CallFrame frame, boolean handled) {
    if (!(future instanceof Expression.Call source) || frame.method.stores(source)) {
      return;
    }
    CallSite call = analysis.evaluator.invocation(source, frame);
    if (!seen.add(call)) {
      return;
    }
    if (call.method.is(MethodReader.ARRAY, "<init>")) {
      addElements(source, frame, handled);
    } else if (analysis.types.isA(call.method.owner(), KnownTypes.COMPLETION_STAGE)) {
      boolean handles = handled || HANDLERS.matcher(call.method.name()).matches();
      stages.put(call, handles);
      source.operands().forEach(operand -> add(operand, frame, handles));
    } else if (FutureCompletions.comesFromReactor(analysis.types, call.method)
        || call.method.name().equals("submitCompletable")) {
      stages.put(call, handled);
    } else if (analysis.types.isA(call.method.result(), KnownTypes.COMPLETION_STAGE)) {
      for (Callee callee : analysis.evaluator.resolver.targets(call)) {
        if (callee instanceof Callee.Body body && returnsItsOwnFuture(body)) {
          body.frame().method.results.forEach(result -> add(result, body.frame(), handled));
        }
      }
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private void addElements(Expression.Call array, CallFrame frame, boolean handled) {
    for (Expression.Call call : frame.method.calls) {
      if (call.method().addsElement() && call.operands().get(0) == array) {
        add(call.operands().get(1), frame, handled);
      }
    }
  }

  /** The starter itself waits for the future of an {@code @Async} method, and hears its failure. */
  private boolean returnsItsOwnFuture(Callee.Body body) {
    return !analysis.annotations.isOutside(body)
        && !analysis.annotations.leavesCallersTransaction(body)
        && !(body.proxied() && analysis.annotations.isAsync(body));
  }

  private @Nullable Loss loss() {
    boolean fromReactor = false;
    boolean matters = false;
    boolean unheard = false;
    for (Map.Entry<CallSite, Boolean> each : stages.entrySet()) {
      CallSite stage = each.getKey();
      if (threads.escape(stage, stage.receiver().stream().findFirst().orElse(null)) != null) {
        return null; // That is a finding of its own.
      }
      boolean reactor = FutureCompletions.comesFromReactor(analysis.types, stage.method);
      boolean works = reactor ? threads.chainMatters(stage) : threads.givenTasksMatter(stage);
      fromReactor |= reactor;
      matters |= works;
      unheard |= works && !each.getValue();
    }
    if (fromReactor && matters) {
      return Loss.WORK;
    }
    return unheard ? Loss.FAILURE : null;
  }
}
