package io.entente.spring.internal.advice;

import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Sets a thread's local transaction aside while work runs outside the global one. If the two shared
 * it, the outside work would be undone with it, and JPA would flush the caller's changes
 * unrecorded.
 */
final class LocalSuspension {
  private static final TransactionDefinition NONE =
      new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_NOT_SUPPORTED);

  private final ObjectProvider<PlatformTransactionManager> managers;

  LocalSuspension(BeanFactory beans) {
    managers = beans.getBeanProvider(PlatformTransactionManager.class);
  }

  @Nullable Object around(Callable<@Nullable Object> work) throws Exception {
    return around(
        TransactionSynchronizationManager.isActualTransactionActive()
            ? managers.stream().toList()
            : List.of(),
        work);
  }

  private static @Nullable Object around(
      List<PlatformTransactionManager> rest, Callable<@Nullable Object> work) throws Exception {
    if (rest.isEmpty()) {
      try (OpenSessions aside = OpenSessions.setAside()) {
        return work.call();
      }
    }
    TransactionStatus suspended = rest.get(0).getTransaction(NONE);
    try {
      return around(rest.subList(1, rest.size()), work);
    } finally {
      rest.get(0).commit(suspended);
    }
  }
}
