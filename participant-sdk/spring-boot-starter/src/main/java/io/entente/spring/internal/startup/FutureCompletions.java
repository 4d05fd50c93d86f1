package io.entente.spring.internal.startup;

import io.entente.spring.internal.startup.bytecode.KnownTypes;
import io.entente.spring.internal.startup.bytecode.MethodRef;
import io.entente.spring.internal.startup.flow.AbstractValue;
import io.entente.spring.internal.startup.flow.AbstractValue.Result;
import io.entente.spring.internal.startup.flow.CallFrame;
import io.entente.spring.internal.startup.flow.CallSite;
import io.entente.spring.internal.startup.flow.Callee;
import io.entente.spring.internal.startup.flow.Evaluator;
import io.entente.spring.internal.startup.flow.TypeLookup;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.Type;
import org.springframework.scheduling.annotation.Async;

/**
 * Tells which thread completes a future. That thread runs the future's continuations, or submits
 * them to their executor, so they have a transaction only if it has.
 */
final class FutureCompletions {

  private static final Pattern CONTINUATIONS =
      Pattern.compile("(then|whenComplete|handle|exceptionally|runAfter|(accept|applyTo)Either).*");
  private static final Pattern COMPLETED = Pattern.compile("(completed|failed)(Future|Stage)");
  private static final Set<String> COMPLETED_BY_ANYONE =
      Set.of("<init>", "newIncompleteFuture", "orTimeout", "completeOnTimeout");

  private final Analysis analysis;
  private final TypeLookup types;
  private final Evaluator evaluator;
  private final ThreadHandOffs threads;

  FutureCompletions(Analysis analysis, ThreadHandOffs threads) {
    this.analysis = analysis;
    this.threads = threads;
    types = analysis.types;
    evaluator = analysis.evaluator;
  }

  /** Whether the call continues a future that a thread without the transaction may complete. */
  boolean continuesOutside(CallSite call) {
    return types.isA(call.method.owner(), KnownTypes.COMPLETION_STAGE)
        && CONTINUATIONS.matcher(call.method.name()).matches()
        && anyOutside(awaited(call), new HashSet<>());
  }

  /** The futures, and the arrays of futures, for which a stage waits. */
  private List<AbstractValue> awaited(CallSite stage) {
    List<AbstractValue> awaited = new ArrayList<>(stage.receiver());
    List<String> parameters = stage.method.parameters();
    for (int i = 0; i < parameters.size(); i++) {
      if (types.isA(parameters.get(i).replace("[]", ""), KnownTypes.COMPLETION_STAGE)) {
        awaited.addAll(stage.argument(i));
      }
    }
    return awaited;
  }

  private boolean anyOutside(List<AbstractValue> values, Set<AbstractValue> seen) {
    return values.stream().anyMatch(value -> seen.add(value) && isOutside(value, seen));
  }

  /** The value is a future, or holds or makes futures. One of unknown origin is accepted. */
  private boolean isOutside(AbstractValue value, Set<AbstractValue> seen) {
    if (value instanceof AbstractValue.Live live) {
      return live.object() instanceof CompletableFuture<?> future && !future.isDone();
    } else if (value instanceof AbstractValue.Closure closure) {
      return anyOutside(evaluator.results(evaluator.invocation(closure)), seen);
    } else if (value instanceof AbstractValue.Instance instance) {
      return types.supertypes(instance).contains(KnownTypes.COMPLETION_STAGE);
    }
    return value instanceof Result result && resultIsOutside(result, seen);
  }

  private boolean resultIsOutside(Result result, Set<AbstractValue> seen) {
    CallSite call = result.call();
    String owner = call.method.owner();
    if (!types.isA(result.typeName(), KnownTypes.COMPLETION_STAGE)) {
      // An array, a collection or a stream. What a future has given no longer depends on it.
      return owner.startsWith("java.")
          && !types.isA(owner, "java.util.concurrent.Future")
          && (anyOutside(call.operands(), seen) || anyOutside(evaluator.added(result), seen));
    } else if (types.isA(owner, KnownTypes.COMPLETION_STAGE)) {
      return stageIsOutside(call, seen);
    }
    for (Callee callee : evaluator.resolver.targets(call)) {
      if ((callee instanceof Callee.Body body && returnsOutside(body, seen))
          || (callee instanceof Callee.Unread unread && !carries(call, unread.receiver()))) {
        return true;
      }
    }
    return false;
  }

  private boolean stageIsOutside(CallSite stage, Set<AbstractValue> seen) {
    String name = stage.method.name();
    if (COMPLETED_BY_ANYONE.contains(name)
        || (name.endsWith("Async") && threads.lacksCarryingExecutor(stage))) {
      return true;
    }
    return anyOutside(awaited(stage), seen)
        || (name.contains("Compose") && anyOutside(stage.argument(0), seen));
  }

  private boolean returnsOutside(Callee.Body body, Set<AbstractValue> seen) {
    boolean leaves = analysis.annotations.leavesCallersTransaction(body);
    if (body.proxied() && analysis.annotations.isAsync(body)) {
      return leaves; // Spring completes a future of its own in the thread that ran the method.
    }
    List<AbstractValue> returned = new ArrayList<>();
    CallFrame frame = body.frame();
    frame.method.results.forEach(result -> returned.addAll(evaluator.evaluate(result, frame)));
    return leaves
        ? !returned.stream().allMatch(FutureCompletions::isCompleted)
        : anyOutside(returned, seen);
  }

  private static boolean isCompleted(AbstractValue future) {
    return future instanceof Result result
        && COMPLETED.matcher(result.call().method.name()).matches();
  }

  /** Whether code that is not read completes its future inside the transaction. */
  private boolean carries(CallSite call, @Nullable AbstractValue receiver) {
    MethodRef method = call.method;
    if (receiver == null) {
      return false;
    } else if (method.name().equals("submitCompletable")) {
      return !threads.drops(receiver);
    }
    return comesFromReactor(types, method)
        || (analysis.code.contains(method.owner())
            && (receiver instanceof AbstractValue.Unknown || isDeclaredAsync(method)))
        || analysis.beans.isMock(receiver);
  }

  static boolean comesFromReactor(TypeLookup types, MethodRef method) {
    return method.name().equals("toFuture")
        && types.isA(method.owner(), "reactor.core.publisher.Mono");
  }

  /** A repository's method has annotations, but no code. */
  private boolean isDeclaredAsync(MethodRef called) {
    Class<?> owner = types.load(called.owner());
    for (Method method : owner == null ? new Method[0] : owner.getMethods()) {
      if (method.getName().equals(called.name())
          && Type.getMethodDescriptor(method).equals(called.descriptor())) {
        return analysis.annotations.of(method).has(Async.class);
      }
    }
    return false;
  }
}
