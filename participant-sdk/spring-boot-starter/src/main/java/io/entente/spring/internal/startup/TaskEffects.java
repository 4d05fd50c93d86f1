package io.entente.spring.internal.startup;

import io.entente.spring.internal.startup.bytecode.MethodRef;
import io.entente.spring.internal.startup.flow.AbstractValue;
import io.entente.spring.internal.startup.flow.CallPath;
import io.entente.spring.internal.startup.flow.CallSite;
import io.entente.spring.internal.startup.flow.CallWalk;
import io.entente.spring.internal.startup.flow.Callbacks;
import io.entente.spring.internal.startup.flow.Callee;
import io.entente.spring.internal.startup.flow.MethodAnnotations;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a task does anything that belongs in the transaction, or only computes and logs.
 */
final class TaskEffects implements CallWalk.Visitor<Boolean> {
  private static final String SPRING = "org.springframework.";

  /** Calls on these, or on their subtypes, take a connection from a data source. */
  static final List<String> DATABASES =
      List.of(
          "javax.sql.DataSource",
          "jakarta.persistence.EntityManager",
          "jakarta.persistence.Query",
          "org.hibernate.SharedSessionContract",
          "org.apache.ibatis.session.",
          "com.baomidou.mybatisplus.core.mapper.",
          "com.baomidou.mybatisplus.extension.service.",
          "com.baomidou.mybatisplus.extension.repository.",
          "com.baomidou.mybatisplus.extension.toolkit.Db",
          "org.jooq.DSLContext",
          "org.jooq.Query",
          SPRING + "jdbc.core.Jdbc",
          SPRING + "jdbc.core.simple.",
          SPRING + "jdbc.core.namedparam.NamedParameterJdbc",
          SPRING + "data.repository.",
          "io.entente.spring.TransactionalOutbox");

  /** Calls on these reach a database, a service or the coordinator too. */
  private static final List<String> TRANSACTIONAL =
      List.of(
          "java.sql.Connection",
          "java.sql.Statement",
          SPRING + "transaction.support.TransactionOperations",
          SPRING + "web.reactive.function.client.WebClient",
          SPRING + "web.client.RestClient$",
          "io.entente.sdk.Transaction");

  /** Library beans that are known to leave the transaction's data alone. */
  private static final List<String> HARMLESS =
      List.of(
          "java.time.",
          "java.util.",
          "java.text.",
          "java.security.",
          "com.fasterxml.",
          "tools.jackson.",
          "com.google.gson.",
          "com.google.common.cache.",
          "com.github.benmanes.caffeine.",
          "io.micrometer.",
          "io.opentelemetry.",
          "io.entente.cache.",
          "jakarta.validation.",
          "org.modelmapper.",
          "org.redisson.",
          "org.thymeleaf.",
          "io.lettuce.",
          "redis.clients.",
          SPRING + "cache.",
          SPRING + "context.",
          SPRING + "core.env.",
          SPRING + "core.convert.",
          SPRING + "core.io.",
          SPRING + "data.redis.",
          SPRING + "security.crypto.");

  private static final Set<String> FUNCTIONS =
      Set.of(
          "java.lang.Runnable",
          "java.util.concurrent.Callable",
          "java.util.function.Supplier",
          "java.util.function.Consumer",
          "java.util.function.Function",
          "java.util.function.BiConsumer");

  private final Analysis analysis;
  private boolean found;

  private TaskEffects(Analysis analysis) {
    this.analysis = analysis;
  }

  static boolean matter(Analysis analysis, List<CallSite> tasks) {
    TaskEffects effects = new TaskEffects(analysis);
    CallWalk<Boolean> walk = analysis.newWalk(effects);
    tasks.forEach(task -> walk.add(task, true));
    walk.run();
    return effects.found;
  }

  @Override
  public void unread(
      CallSite call, @Nullable AbstractValue receiver, CallPath path, Boolean state) {
    found =
        found
            || (!Callbacks.bindsTask(call.method)
                && (isTransactional(call, receiver)
                    || (receiver != null && isUnknownCode(call, receiver))));
  }

  private boolean isTransactional(CallSite call, @Nullable AbstractValue receiver) {
    Set<String> owners = analysis.types.supertypes(call.method.owner());
    return analysis.http.isRequest(call, receiver)
        || analysis.writes.of(call, receiver) != null
        || (!call.method.name().equals("xid")
            && (startsWithAny(owners, DATABASES) || startsWithAny(owners, TRANSACTIONAL)));
  }

  private boolean isUnknownCode(CallSite call, AbstractValue receiver) {
    MethodRef method = call.method;
    Class<?> owner = analysis.types.load(method.owner());
    if (analysis.code.contains(method.owner()) && owner != null && owner.isInterface()) {
      // A mapper or a client, unless it is an interface of plain data that no bean implements.
      return receiver instanceof AbstractValue.Live
          || !analysis.beans.ofType(owner).isEmpty()
          || method.result().equals("void");
    } else if (FUNCTIONS.contains(method.owner())) {
      return !(receiver instanceof AbstractValue.Closure);
    }
    return analysis.beans.isSingleton(receiver)
        && !method.owner().equals("java.lang.Object")
        && !method.name().equals("currentTransaction")
        && !startsWithAny(List.of(method.owner(), receiver.typeName()), HARMLESS);
  }

  static boolean startsWithAny(Collection<String> names, List<String> prefixes) {
    return names.stream().anyMatch(name -> prefixes.stream().anyMatch(name::startsWith));
  }

  @Override
  public @Nullable Boolean enter(CallSite call, Callee.Body body, CallPath path, Boolean state) {
    MethodAnnotations annotations = analysis.annotations.of(body.frame().method);
    if (found
        || analysis.annotations.isOutside(body)
        || analysis.annotations.leavesCallersTransaction(body)) {
      return null;
    }
    found = annotations.branch() != null || analysis.writes.of(call, null) != null;
    return state;
  }

  @Override
  public @Nullable Boolean enter(Callbacks.Context context, Boolean state) {
    return context == Callbacks.Context.CALLERS ? state : null;
  }
}
