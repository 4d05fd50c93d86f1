package io.entente.spring.internal.handlers;

import static java.util.Objects.requireNonNullElse;

import io.entente.protocol.internal.Text;
import io.entente.spring.GlobalTransactional;
import io.entente.spring.Idempotent;
import io.entente.spring.internal.advice.BeanMethod;
import java.lang.annotation.Annotation;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionAttribute;

/**
 * Refuses what cannot work on a handler's method.
 *
 * @param barrier the name of the handler's barrier, or empty for the default
 */
record HandlerRules(BeanFactory beans, String barrier) {
  private static final Set<Integer> LEAVING =
      Set.of(
          TransactionDefinition.PROPAGATION_REQUIRES_NEW,
          TransactionDefinition.PROPAGATION_NOT_SUPPORTED,
          TransactionDefinition.PROPAGATION_NEVER);
  private static final List<String> GUARDS =
      List.of(
          "org.springframework.security.access.prepost.PreAuthorize",
          "org.springframework.security.access.prepost.PostAuthorize",
          "org.springframework.security.access.annotation.Secured",
          "jakarta.annotation.security.RolesAllowed");

  /** Its writes must commit together with the barrier's row. */
  void requireBehindBarrier(BeanMethod beanMethod) {
    TransactionAttribute local =
        new AnnotationTransactionAttributeSource(false)
            .getTransactionAttribute(beanMethod.method(), beanMethod.type());
    if (local != null) {
      requireJoining(beanMethod, local);
    }
    for (Class<? extends Annotation> other :
        List.of(Async.class, GlobalTransactional.class, Idempotent.class)) {
      if (beanMethod.findOrInherit(other) != null) {
        throw beanMethod.wrong(
            "is a handler, which runs in the barrier's transaction; remove @"
                + other.getSimpleName());
      }
    }
    if (beanMethod.returnsEarly()) {
      throw beanMethod.wrong(
          "is a handler, which must end before the barrier commits; return the value itself");
    }
  }

  private void requireJoining(BeanMethod beanMethod, TransactionAttribute local) {
    String manager = requireNonNullElse(local.getQualifier(), "");
    if (LEAVING.contains(local.getPropagationBehavior())) {
      throw beanMethod.wrong(
          "would leave the barrier's transaction by its propagation; remove that");
    } else if (local.getIsolationLevel() != TransactionDefinition.ISOLATION_DEFAULT) {
      throw beanMethod.wrong(
          "asks for an isolation level, and the barrier's transaction has the pool's; remove that,"
              + " and lock the rows that it reads");
    } else if (!manager.isEmpty() && barrier.isEmpty() && !isPrimary(manager)) {
      throw beanMethod.wrong(
          "would commit on "
              + Text.quote(manager)
              + ", apart from its barrier; define a Barrier bean on SpringStores.managed, and give"
              + " its name as barrier");
    }
  }

  private boolean isPrimary(String manager) {
    return beans.containsBean(manager)
        && beans
            .getBean(manager)
            .equals(beans.getBeanProvider(PlatformTransactionManager.class).getIfUnique());
  }

  /** The coordinator's calls come with nobody signed in. */
  void requireUnguarded(BeanMethod beanMethod) {
    boolean guarded =
        Stream.of(beanMethod.method(), beanMethod.type())
            .map(
                each ->
                    MergedAnnotations.from(each, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY))
            .anyMatch(annotations -> GUARDS.stream().anyMatch(annotations::isPresent));
    if (guarded) {
      throw beanMethod.wrong(
          "is called by the coordinator, with nobody signed in; move its security annotation to the"
              + " methods that users call");
    }
  }
}
