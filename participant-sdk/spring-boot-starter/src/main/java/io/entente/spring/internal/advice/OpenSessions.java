package io.entente.spring.internal.advice;

import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The JPA sessions that open-in-view keeps on a thread from one local transaction to the next. */
final class OpenSessions {
  private static final String HOLDER = "org.springframework.orm.jpa.EntityManagerHolder";

  private OpenSessions() {}

  /**
   * Forgets their entities, as Spring does after a local rollback. They hold what a global rollback
   * has undone, and the request's next update would write that back.
   */
  static void clear() {
    for (Object resource : TransactionSynchronizationManager.getResourceMap().values()) {
      if (resource.getClass().getName().equals(HOLDER)
          && !TransactionSynchronizationManager.isActualTransactionActive()) {
        Jpa.clear(resource);
      }
    }
  }

  /** Loaded only where the application has JPA. */
  private static final class Jpa {
    private Jpa() {}

    static void clear(Object holder) {
      ((EntityManagerHolder) holder).getEntityManager().clear();
    }
  }
}
