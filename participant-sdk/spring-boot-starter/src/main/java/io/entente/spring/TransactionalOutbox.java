package io.entente.spring;

import io.entente.sdk.Entente;
import io.entente.sdk.MessagePlan;
import io.entente.sdk.Outbox;
import io.entente.spring.internal.advice.ServedBarrier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Sends messages from inside {@code @Transactional}. Inject the starter's, which is on the primary
 * data source, into a singleton, so that every instance opens it at start-up.
 */
public final class TransactionalOutbox {
  private final Entente entente;
  private final Outbox outbox;
  private final DataSource source;

  /** For another database, whose barrier the outbox must be on. */
  public TransactionalOutbox(Entente entente, Outbox outbox, DataSource dataSource) {
    this.entente = entente;
    this.outbox = outbox;
    source = dataSource;
  }

  /**
   * Has the message delivered if and only if the current local transaction commits, even if this
   * process dies. If this throws, that transaction cannot commit. The exceptions are those of
   * {@link MessagePlan#enlist}.
   *
   * @throws IllegalTransactionStateException outside a local transaction, or inside a global one
   */
  public void send(MessagePlan message) {
    if (!TransactionSynchronizationManager.isActualTransactionActive()
        || !(TransactionSynchronizationManager.getResource(source)
            instanceof ConnectionHolder local)) {
      throw new IllegalTransactionStateException(
          "a transactional message needs a local transaction on the outbox's data source; add @Transactional, or use message.send()");
    }
    Ending ending = new Ending();
    TransactionSynchronizationManager.registerSynchronization(ending);
    if (entente.currentTransaction().isPresent() || ServedBarrier.undecided() != null) {
      throw new IllegalTransactionStateException(
          "a message would outlive the rollback of this global transaction; use afterCommit on entente.currentTransaction(), or send it from a confirm method");
    }
    ending.settle = message.enlist(outbox, local.getConnection());
  }

  private static final class Ending implements TransactionSynchronization {
    private @Nullable Runnable settle;

    @Override
    public void beforeCommit(boolean readOnly) {
      if (settle == null) {
        throw new UnexpectedRollbackException(
            "the local transaction is rolled back, since its message could not be sent");
      }
    }

    @Override
    public void afterCompletion(int status) {
      if (settle != null) {
        settle.run();
      }
    }
  }
}
