package io.entente.spring.internal.startup;

import io.entente.spring.internal.startup.bytecode.MethodRef;
import io.entente.spring.internal.startup.flow.AbstractValue;
import io.entente.spring.internal.startup.flow.CallFrame;
import io.entente.spring.internal.startup.flow.CallPath;
import io.entente.spring.internal.startup.flow.CallSite;
import io.entente.spring.internal.startup.flow.CallWalk;
import io.entente.spring.internal.startup.flow.Callbacks;
import io.entente.spring.internal.startup.flow.Callee;
import io.entente.spring.internal.startup.flow.LiveBeans;
import io.entente.spring.internal.startup.flow.MethodAnnotations;
import java.lang.reflect.Proxy;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds work that joins the transaction of the thread that calls a method: SQL, a branch, or a
 * request with a client that carries the transaction.
 */
final class CarriedWork implements CallWalk.Visitor<Boolean> {
  private static final String SPRING = "org.springframework.";

  /** The repositories of these stores have no undo log. */
  private static final List<String> OTHER_STORES =
      List.of(
          SPRING + "data.mongodb.",
          SPRING + "data.r2dbc.",
          SPRING + "data.elasticsearch.",
          SPRING + "data.keyvalue.");

  private final Analysis analysis;
  private final ThreadHandOffs threads;
  private @Nullable MethodRef found;

  private CarriedWork(Analysis analysis, ThreadHandOffs threads) {
    this.analysis = analysis;
    this.threads = threads;
  }

  /** The first such call that the method makes or leads to, or null if there is none. */
  static @Nullable MethodRef in(Analysis analysis, ThreadHandOffs threads, CallFrame method) {
    CarriedWork work = new CarriedWork(analysis, threads);
    CallWalk<Boolean> walk = analysis.newWalk(work);
    walk.add(method, true);
    walk.run();
    return work.found;
  }

  @Override
  public void unread(
      CallSite call, @Nullable AbstractValue receiver, CallPath path, Boolean state) {
    if (found == null
        && analysis.writes.of(call, receiver) == null
        && !analysis.http.escapes(call, receiver)
        && joins(call, receiver)) {
      found = call.method;
    }
  }

  private boolean joins(CallSite call, @Nullable AbstractValue receiver) {
    String owner = call.method.owner();
    if (analysis.http.isRequest(call, receiver)) {
      return !owner.equals("java.net.URL");
    } else if (receiver instanceof AbstractValue.Live live) {
      AbstractValue target = new AbstractValue.Live(LiveBeans.unwrap(live.object()));
      if (TaskEffects.startsWithAny(analysis.types.supertypes(target), OTHER_STORES)) {
        return false;
      } else if (analysis.code.contains(owner) && Proxy.isProxyClass(live.object().getClass())) {
        return true; // A repository, a mapper or an HTTP interface.
      }
    }
    return TaskEffects.startsWithAny(analysis.types.supertypes(owner), TaskEffects.DATABASES);
  }

  @Override
  public @Nullable Boolean enter(CallSite call, Callee.Body body, CallPath path, Boolean state) {
    MethodAnnotations annotations = analysis.annotations.of(body.frame().method);
    if (found != null
        || analysis.annotations.leavesCallersTransaction(body)
        || (body.proxied() && annotations.runsInBulkheadPool())) {
      return null;
    } else if (body.proxied() && annotations.branch() != null) {
      found = call.method;
    }
    return state;
  }

  @Override
  public @Nullable Boolean enter(Callbacks.Context context, Boolean state) {
    return context == Callbacks.Context.NONE ? null : state;
  }

  @Override
  public @Nullable Boolean handOver(CallSite call, Boolean state) {
    return threads.leavesTransaction(call) ? null : state;
  }
}
