package io.entente.spring.internal.startup;

import io.entente.spring.internal.startup.flow.AbstractValue;
import io.entente.spring.internal.startup.flow.CallPath;
import io.entente.spring.internal.startup.flow.CallSite;
import io.entente.spring.internal.startup.flow.CallWalk;
import io.entente.spring.internal.startup.flow.Callbacks;
import io.entente.spring.internal.startup.flow.Callee;
import java.lang.reflect.AnnotatedElement;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds work that may stay when the global transaction in which a method runs has rolled back. */
final class LastingWork implements CallWalk.Visitor<Boolean> {
  private static final List<String> HTTP_ANNOTATIONS =
      List.of("org.springframework.cloud.openfeign.", "org.springframework.web.", "feign.");

  private final Analysis analysis;
  private final ThreadHandOffs threads;
  private final boolean hasOutsideHosts;
  private boolean found;

  private LastingWork(Analysis analysis, boolean hasOutsideHosts) {
    this.analysis = analysis;
    this.hasOutsideHosts = hasOutsideHosts;
    threads = new ThreadHandOffs(analysis);
  }

  static boolean isIn(Analysis analysis, Callee.Body method, boolean hasOutsideHosts) {
    LastingWork work = new LastingWork(analysis, hasOutsideHosts);
    CallWalk<Boolean> walk = analysis.newWalk(work);
    walk.add(method.frame(), true);
    walk.run();
    return work.found || work.leaves(method);
  }

  @Override
  public void unread(
      CallSite call, @Nullable AbstractValue receiver, CallPath path, Boolean state) {
    found =
        found
            || analysis.writes.of(call, receiver) != null
            || threads.escape(call, receiver) != null
            || call.method.is("io.entente.sdk.Entente", "withoutTransaction")
            || (mayReachOutsideHost(call, receiver) && !analysis.http.onlyReads(call));
  }

  /** A request's host is not known before it is sent. */
  private boolean mayReachOutsideHost(CallSite call, @Nullable AbstractValue receiver) {
    return analysis.http.escapes(call, receiver)
        || (hasOutsideHosts
            && (analysis.http.isRequest(call, receiver) || isHttpInterface(call.method.owner())));
  }

  private boolean isHttpInterface(String name) {
    Class<?> type = analysis.code.contains(name) ? analysis.types.load(name) : null;
    return type != null
        && TaskEffects.startsWithAny(
            Stream.<AnnotatedElement>concat(Stream.of(type), Stream.of(type.getMethods()))
                .flatMap(element -> Stream.of(element.getAnnotations()))
                .map(annotation -> annotation.annotationType().getName())
                .toList(),
            HTTP_ANNOTATIONS);
  }

  @Override
  public @Nullable Boolean enter(CallSite call, Callee.Body body, CallPath path, Boolean state) {
    found = found || leaves(body) || analysis.writes.of(call, null) != null;
    boolean hasOwnUndo = analysis.annotations.of(body.frame().method).branch() != null;
    return (found || hasOwnUndo) ? null : state;
  }

  private boolean leaves(Callee.Body body) {
    return analysis.annotations.isOutside(body)
        || analysis.annotations.leavesCallersTransaction(body);
  }

  @Override
  public @Nullable Boolean enter(Callbacks.Context context, Boolean state) {
    return context == Callbacks.Context.NONE ? null : state;
  }
}
