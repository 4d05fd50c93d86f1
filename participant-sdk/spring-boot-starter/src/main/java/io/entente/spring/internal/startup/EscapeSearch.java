package io.entente.spring.internal.startup;

import io.entente.spring.internal.startup.bytecode.MethodRef;
import io.entente.spring.internal.startup.flow.AbstractValue;
import io.entente.spring.internal.startup.flow.CallPath;
import io.entente.spring.internal.startup.flow.CallSite;
import io.entente.spring.internal.startup.flow.CallWalk;
import io.entente.spring.internal.startup.flow.Callbacks;
import io.entente.spring.internal.startup.flow.Callee;
import io.entente.spring.internal.startup.flow.MethodAnnotations;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.MergedAnnotation;

/**
 * Follows the calls of transactional methods and of handlers, and reports the work that escapes.
 */
final class EscapeSearch implements CallWalk.Visitor<EscapeSearch.Origin> {
  private static final String OR_OUTSIDE =
      ", or mark the method @OutsideTransaction if this work is to stay after a rollback";
  private static final String DECLARE_EFFECTS =
      "set outsideEffects = true on the handler, so that it is undone even if it fails halfway, or"
          + " mark the method @OutsideTransaction";

  /** Where a path has begun. */
  enum Origin {
    TRANSACTION,
    /** A transaction, from which the path has gone on to a thread that does not carry it. */
    OTHER_THREAD,
    /** A Try or a step that declares no outside effects. */
    HANDLER
  }

  private final Analysis analysis;
  private final EscapeFindings findings;
  private final ThreadHandOffs threads;
  private final CallWalk<Origin> walk;

  EscapeSearch(Analysis analysis, EscapeFindings findings) {
    this.analysis = analysis;
    this.findings = findings;
    threads = new ThreadHandOffs(analysis);
    walk = analysis.newWalk(this);
  }

  /** Adds a bean's method, unless it runs outside or has declared its effects. */
  void add(Callee.Body body) {
    MethodAnnotations annotations = analysis.annotations.of(body.frame().method);
    MergedAnnotation<?> branch = annotations.branch();
    if (annotations.suspends() || analysis.annotations.isOutside(body)) {
      return;
    }
    if (branch == null) {
      walk.add(body.frame(), Origin.TRANSACTION);
    } else if (!branch.getBoolean("outsideEffects")) {
      walk.add(body.frame(), Origin.HANDLER);
    }
  }

  void run() {
    walk.run();
  }

  @Override
  public void unread(
      CallSite call, @Nullable AbstractValue receiver, CallPath path, Origin origin) {
    if (reportWrite(call, receiver, path, origin)) {
      return;
    }
    if (analysis.http.escapes(call, receiver)) {
      if (origin != Origin.HANDLER) {
        findings.add(
            path,
            call,
            "calls " + call.method + " on an HTTP client that does not carry the transaction",
            "use a RestClient, RestTemplate or WebClient that is a bean or comes from an injected"
                + " builder, or an OpenFeign client"
                + OR_OUTSIDE);
      } else if (!analysis.http.onlyReads(call)) {
        findings.add(
            path,
            call,
            "sends a request with " + call.method + ", which the handler's barrier does not cover",
            DECLARE_EFFECTS);
      }
    } else if (origin != Origin.HANDLER) {
      ThreadHandOffs.Launch launch = threads.escape(call, receiver);
      if (launch != null) {
        report(launch, call, path);
      } else {
        reportDroppedFuture(call, path, origin);
      }
    }
  }

  private void reportDroppedFuture(CallSite call, CallPath path, Origin origin) {
    DroppedFutures.Loss loss =
        origin == Origin.TRANSACTION ? DroppedFutures.lossAt(analysis, threads, call) : null;
    if (loss != null) {
      findings.add(
          path,
          call,
          "discards the future of " + call.method + " and so " + loss.action,
          loss.remedy + OR_OUTSIDE);
    }
  }

  private boolean reportWrite(
      CallSite call, @Nullable AbstractValue receiver, CallPath path, Origin origin) {
    UncoveredWrites.Write write = analysis.writes.of(call, receiver);
    if (write == null) {
      return false;
    }
    String action = write.action + " with " + call.method;
    if (origin != Origin.HANDLER) {
      findings.add(
          path,
          call,
          action + ", which no rollback undoes",
          (write == UncoveredWrites.Write.CONNECTION
                  ? "use a DataSource bean"
                  : "move it to a @TransactionalEventListener or to afterCommit")
              + OR_OUTSIDE);
    } else if (!write.toStore) {
      findings.add(
          path, call, action + ", which the handler's barrier does not cover", DECLARE_EFFECTS);
    }
    return true;
  }

  private void report(ThreadHandOffs.Launch launch, CallSite call, CallPath path) {
    findings.add(
        path,
        call,
        "calls " + call.method + " and so " + launch.action,
        launch.remedy + OR_OUTSIDE);
  }

  @Override
  public @Nullable Origin enter(CallSite call, Callee.Body body, CallPath path, Origin origin) {
    if (analysis.annotations.isOutside(body)) {
      if (origin == Origin.TRANSACTION && !body.proxied()) {
        reportCarriedWork(call, body, path);
      }
      return null;
    }
    // A gRPC stub is generated into the application's own packages.
    if (reportWrite(call, null, path, origin)) {
      return null;
    }
    MethodAnnotations annotations = analysis.annotations.of(body.frame().method);
    if (origin == Origin.HANDLER) {
      return body.proxied() && annotations.suspends() ? null : origin;
    } else if (annotations.suspends()) {
      if (!body.proxied() && !SelfCallSearch.continuesCaller(call, path)) {
        SelfCallSearch.report(findings, call, path, annotations, "@GlobalTransactional");
      }
      return null;
    } else if (body.proxied()
        && annotations.runsInBulkheadPool()
        && TaskEffects.matter(analysis, analysis.evaluator.calls(body.frame()))) {
      report(ThreadHandOffs.Launch.BULKHEAD, call, path);
    }
    reportDroppedFuture(call, path, origin);
    return annotations.branch() == null ? origin : null;
  }

  /** Only the proxy suspends the transaction for a method that is declared outside. */
  private void reportCarriedWork(CallSite call, Callee.Body body, CallPath path) {
    MethodRef work = CarriedWork.in(analysis, threads, body.frame());
    if (work != null) {
      findings.add(
          path,
          call,
          "calls the @OutsideTransaction method "
              + body.frame().method
              + " without a proxy, so its call of "
              + work
              + " is still part of the transaction, and a rollback undoes it",
          "move the method to another bean");
    }
  }

  @Override
  public @Nullable Origin enter(Callbacks.Context context, Origin origin) {
    return switch (context) {
      case NONE -> null;
      case CALLERS -> origin;
      case EXPLICIT -> origin == Origin.OTHER_THREAD ? Origin.TRANSACTION : origin;
    };
  }

  @Override
  public Origin handOver(CallSite call, Origin origin) {
    return origin == Origin.TRANSACTION && threads.leavesTransaction(call)
        ? Origin.OTHER_THREAD
        : origin;
  }
}
