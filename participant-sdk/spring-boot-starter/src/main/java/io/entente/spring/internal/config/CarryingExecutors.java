package io.entente.spring.internal.config;

import io.entente.sdk.Entente;
import io.entente.spring.TransactionTaskDecorator;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.task.SimpleAsyncTaskExecutorCustomizer;
import org.springframework.boot.task.ThreadPoolTaskExecutorCustomizer;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.support.CompositeTaskDecorator;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** Has the executors that come from Boot's builders carry transactions to their tasks. */
final class CarryingExecutors
    implements ThreadPoolTaskExecutorCustomizer, SimpleAsyncTaskExecutorCustomizer {
  private final Entente entente;
  private final ObjectProvider<TaskDecorator> others;
  private volatile boolean used;

  CarryingExecutors(Entente entente, ObjectProvider<TaskDecorator> others) {
    this.entente = entente;
    this.others = others;
  }

  @Override
  public void customize(ThreadPoolTaskExecutor executor) {
    executor.setTaskDecorator(decorator());
  }

  @Override
  public void customize(SimpleAsyncTaskExecutor executor) {
    executor.setTaskDecorator(decorator());
  }

  /** An executor takes one decorator, so the application's own must be set again. */
  private TaskDecorator decorator() {
    used = true;
    return new CompositeTaskDecorator(
        Stream.concat(Stream.of(new TransactionTaskDecorator(entente)), others.orderedStream())
            .toList());
  }

  boolean isInUse(ConfigurableListableBeanFactory beans) {
    beans.getBeansOfType(Executor.class); // Boot's own is lazy.
    return used;
  }
}
