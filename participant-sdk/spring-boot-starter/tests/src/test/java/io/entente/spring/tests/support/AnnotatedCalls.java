package io.entente.spring.tests.support;

import io.entente.spring.GlobalTransactional;
import io.entente.spring.Idempotent;
import io.entente.spring.OutsideTransaction;
import java.io.EOFException;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.slf4j.MDC;
import org.springframework.scheduling.annotation.Async;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** Runs what a test gives it under each annotation. */
@Component
public class AnnotatedCalls {
  public interface Task {
    void run() throws Exception;
  }

  @GlobalTransactional
  public void required(Task task) throws Exception {
    task.run();
  }

  @GlobalTransactional(xid = "'named-' + #id")
  public void named(String id, Task task) throws Exception {
    task.run();
  }

  @GlobalTransactional(timeout = "${short.timeout:300ms}")
  public void hurried(Task task) throws Exception {
    task.run();
  }

  @GlobalTransactional(timeout = "10s")
  public void briefly(Task task) throws Exception {
    task.run();
  }

  @GlobalTransactional(noRollbackFor = IOException.class, rollbackFor = EOFException.class)
  public void lenient(Task task) throws Exception {
    task.run();
  }

  @GlobalTransactional(propagation = Propagation.REQUIRES_NEW)
  public void requiresNew(Task task) throws Exception {
    task.run();
  }

  @GlobalTransactional(propagation = Propagation.NOT_SUPPORTED)
  public void notSupported(Task task) throws Exception {
    task.run();
  }

  @GlobalTransactional(propagation = Propagation.MANDATORY)
  public void mandatory(Task task) throws Exception {
    task.run();
  }

  @GlobalTransactional(propagation = Propagation.NEVER)
  public void never(Task task) throws Exception {
    task.run();
  }

  @GlobalTransactional
  @Transactional
  public void both(Task task) throws Exception {
    task.run();
  }

  @GlobalTransactional(noRollbackFor = IllegalStateException.class)
  @Transactional
  public void halfLenient(Task task) throws Exception {
    task.run();
  }

  @Transactional(propagation = Propagation.NOT_SUPPORTED)
  public void suspended(Task task) throws Exception {
    task.run();
  }

  @GlobalTransactional
  public void retried(Task task) throws Exception {
    task.run();
  }

  @Idempotent(key = "#key", request = "#key")
  @GlobalTransactional
  public void onceGlobally(String key, Task task) throws Exception {
    task.run();
  }

  @Transactional
  public void local(Task task) throws Exception {
    task.run();
  }

  @Async
  public void later(Task task) throws Exception {
    task.run();
  }

  @Async
  public CompletableFuture<String> xidLater() {
    return CompletableFuture.completedFuture(MDC.get("xid") + " " + MDC.get("own"));
  }

  @Idempotent(key = "#key", request = "#amount")
  public List<UUID> once(String key, int amount, Task task) throws Exception {
    task.run();
    return List.of(UUID.randomUUID());
  }

  @Idempotent(key = "#key", request = "#key", repeatable = true)
  public void repeatably(String key, Task task) throws Exception {
    task.run();
  }

  @Idempotent(key = "#key", request = "#key", transactional = true)
  public void onceLocally(String key, Task task) throws Exception {
    task.run();
  }

  @Async
  @OutsideTransaction
  public void laterOutside(Task task) throws Exception {
    task.run();
  }

  @OutsideTransaction
  public void outside(Task task) throws Exception {
    task.run();
  }

  @Transactional(readOnly = true)
  public void readOnly(Task task) throws Exception {
    task.run();
  }

  @Idempotent(key = "#key", request = "#key")
  @Transactional
  public void onceInTransaction(String key, Task task) throws Exception {
    task.run();
  }

  @Async
  public CompletableFuture<Boolean> soon(Task task) throws Exception {
    task.run();
    return CompletableFuture.completedFuture(true);
  }
}
