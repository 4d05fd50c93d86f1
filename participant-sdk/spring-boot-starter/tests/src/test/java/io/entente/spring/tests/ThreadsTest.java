package io.entente.spring.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.spring.internal.propagation.CarrierRecognizer;
import io.entente.spring.tests.support.AnnotatedCalls;
import io.entente.spring.tests.support.DefaultApplication;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.MDC;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.scheduling.annotation.AsyncConfigurer;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** A transaction's work in other threads, under default settings. */
public class ThreadsTest extends DefaultApplication {
  @Configuration(proxyBeanMethods = false)
  public static class Pools implements AsyncConfigurer {
    /** It is no bean. */
    @Override
    public Executor getAsyncExecutor() {
      return task -> new Thread(task).start();
    }

    @Bean
    ThreadPoolTaskExecutor springPool() {
      ThreadPoolTaskExecutor pool = new ThreadPoolTaskExecutor();
      pool.setTaskDecorator(
          task ->
              () -> {
                MDC.put("own", "decorated");
                task.run();
              });
      pool.initialize();
      return pool;
    }

    /** Its threads are virtual where the JDK has those. */
    @Bean
    SimpleAsyncTaskExecutor threadPerTask() {
      SimpleAsyncTaskExecutor executor = new SimpleAsyncTaskExecutor();
      executor.setVirtualThreads(Runtime.version().feature() >= 21);
      return executor;
    }

    @Bean
    ThreadPoolExecutor jdkPool() {
      return (ThreadPoolExecutor) Executors.newFixedThreadPool(1);
    }

    @Bean
    ExecutorService hiddenPool() {
      return Executors.newSingleThreadExecutor();
    }

    @Bean
    ScheduledExecutorService scheduledPool() {
      return Executors.newScheduledThreadPool(1);
    }

    @Bean
    Executor full() {
      return task -> {
        throw new RejectedExecutionException();
      };
    }

    @Bean
    Executor lambda() {
      return task -> new Thread(task).start();
    }
  }

  @Test
  void anAsyncMethodIsPartOfItWhetherOrNotItsCallerWaits() throws Exception {
    followsTheOutcome(
        () -> {
          CountDownLatch written = new CountDownLatch(1);
          work.later(
              () -> {
                store.note("later");
                written.countDown();
              });
          written.await();
        });
    store.reset();
    dooms(
        "in the background",
        () ->
            work.later(
                () -> {
                  throw new IOException("in the background");
                }));
  }

  @Test
  void theCommitDoesNotWaitForAnAsyncMethodThatIsOutside() throws Exception {
    CountDownLatch ended = new CountDownLatch(1);
    AnnotatedCalls.Task slow =
        () -> {
          ended.await();
          store.note("outside");
        };

    work.required(() -> work.laterOutside(slow));
    ended.countDown();

    eventually().until(() -> store.notes().equals(List.of("outside")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"springPool", "threadPerTask", "jdkPool", "hiddenPool", "scheduledPool", "lambda"})
  void anExecutorBeanCarriesItAndLeavesItsThreadClean(String name) throws Exception {
    Executor executor = context.getBean(name, Executor.class);

    followsTheOutcome(() -> CompletableFuture.runAsync(() -> store.note("task"), executor).join());

    assertThat(CompletableFuture.supplyAsync(entente::currentTransaction, executor).join())
        .isEmpty();
    assertThat(context.getBeansOfType(CarrierRecognizer.class).values())
        .anyMatch(carrier -> carrier.carries(executor));
  }

  @Test
  void anExecutorKeepsItsClassAndItsOwnDecorator() throws Exception {
    assertThat(context.getBean("jdkPool", ThreadPoolExecutor.class).getCorePoolSize()).isOne();
    assertThat(context.getBean(ThreadPoolTaskExecutor.class).submit(() -> MDC.get("own")).get())
        .isEqualTo("decorated");
  }

  @Test
  void aSubmittedTaskThatFailsDoomsItThoughNobodyAsks() throws Exception {
    Callable<Boolean> failing =
        () -> {
          throw new IOException("unseen");
        };
    ExecutorService pool = context.getBean("jdkPool", ExecutorService.class);

    dooms("unseen", () -> pool.submit(failing));
    dooms("unseen", () -> pool.invokeAll(List.of(failing)));
    dooms("unseen", () -> context.getBean(ThreadPoolTaskExecutor.class).submit(failing));
  }

  @Test
  void theCommitDoesNotWaitForATaskThatIsCancelledOrRejected() throws Exception {
    ExecutorService pool = context.getBean("jdkPool", ExecutorService.class);
    CountDownLatch committed = new CountDownLatch(1);
    Future<Boolean> blocking = pool.submit(() -> committed.await(1, TimeUnit.HOURS));
    try {
      work.required(
          () -> {
            assertThat(pool.submit(() -> store.note("cancelled")).cancel(true)).isTrue();
            assertThatThrownBy(
                    () ->
                        context
                            .getBean("full", Executor.class)
                            .execute(() -> store.note("rejected")))
                .isInstanceOf(RejectedExecutionException.class);
            store.note("caller");
          });
    } finally {
      committed.countDown();
    }
    assertThat(blocking.get()).isTrue();
    assertThat(settledNotes()).containsExactly("caller");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theCommitDoesNotWaitForATaskThatOneOfSpringsExecutorsRejects(boolean pooled)
      throws Exception {
    ThreadPoolTaskExecutor pool = new ThreadPoolTaskExecutor();
    pool.setMaxPoolSize(1);
    pool.setQueueCapacity(0);
    pool.setTaskDecorator(task -> task::run);
    SimpleAsyncTaskExecutor limited = new SimpleAsyncTaskExecutor();
    limited.setConcurrencyLimit(1);
    limited.setRejectTasksWhenLimitReached(true);
    AsyncTaskExecutor executor =
        (AsyncTaskExecutor)
            context.getAutowireCapableBeanFactory().initializeBean(pooled ? pool : limited, "one");
    CompletableFuture<Boolean> rejected = new CompletableFuture<>();
    try {
      work.briefly(
          () -> {
            executor.execute(() -> store.note("task " + rejected.join()));
            assertThatThrownBy(() -> executor.submit(() -> store.note("rejected")))
                .isInstanceOf(RejectedExecutionException.class);
            rejected.complete(true);
          });
    } finally {
      rejected.complete(false);
      pool.shutdown();
    }
    assertThat(settledNotes()).containsExactly("task true");
  }

  @Test
  void aReactorChainLeavesWorkThatRespectsTheLocksAsItWas() throws Exception {
    entente.respectingLocks(
        () -> {
          Mono.delay(Duration.ofMillis(1)).contextWrite(context -> context.put("a", 1)).block();
          return assertThat(entente.currentContext()).isNotNull();
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"async", "async, and an executor", "reactor", "submitCompletable"})
  void aFuturesContinuationIsPartOfIt(String by) throws Exception {
    followsTheOutcome(
        () -> {
          CompletableFuture<Boolean> attached = new CompletableFuture<>();
          CompletableFuture<?> source =
              switch (by) {
                case "reactor" ->
                    Mono.fromFuture(attached)
                        .publishOn(Schedulers.boundedElastic())
                        .contextWrite(all -> all.put("a", 1))
                        .toFuture();
                case "submitCompletable" ->
                    context.getBean(ThreadPoolTaskExecutor.class).submitCompletable(attached::join);
                default -> work.soon(attached::join);
              };
          CountDownLatch written = new CountDownLatch(1);
          Runnable write =
              () -> {
                store.note("continuation");
                written.countDown();
              };
          CompletableFuture<?> last =
              by.endsWith("executor")
                  ? source.thenRunAsync(write, context.getBean("jdkPool", Executor.class))
                  : source.thenRun(write);
          attached.complete(true);
          written.await(); // A thread that joins a future may run its continuation itself.
          last.join();
        });
  }

  @Test
  void reactorsSchedulersCarryIt() throws Exception {
    followsTheOutcome(
        () ->
            Mono.fromRunnable(() -> store.note("reactor"))
                .subscribeOn(Schedulers.boundedElastic())
                .block());
  }
}
