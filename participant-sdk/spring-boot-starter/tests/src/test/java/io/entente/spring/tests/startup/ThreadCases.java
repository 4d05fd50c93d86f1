package io.entente.spring.tests.startup;

import io.entente.sdk.Transaction;
import io.entente.spring.GlobalTransactional;
import io.entente.spring.OutsideTransaction;
import io.entente.spring.tests.startup.EscapeContexts.Service;
import io.entente.spring.tests.startup.EscapeContexts.Starts;
import io.entente.spring.tests.startup.EscapeContexts.Stops;
import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RecursiveAction;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Flux;

/** Beans that give tasks to other threads. */
final class ThreadCases {
  private ThreadCases() {}

  @Stops({"CompletableFuture.runAsync", "pass an Executor bean"})
  static class CommonPool extends Service {
    @GlobalTransactional
    public void run() {
      CompletableFuture.runAsync(() -> write()).join();
    }
  }

  @Stops("CompletableFuture.thenRunAsync")
  static class LaterStage extends Service {
    @GlobalTransactional
    public void run() {
      CompletableFuture.runAsync(this::write, pool).thenRunAsync(this::write).join();
    }
  }

  @Stops("CompletableFuture.supplyAsync")
  static class OwnPoolInField extends Service {
    private final Executor own = Executors.newCachedThreadPool();
    @Autowired RestTemplate template;

    @GlobalTransactional
    public void run() {
      CompletableFuture.supplyAsync(() -> template.postForLocation(URL, ""), own).join();
    }
  }

  @Stops("ExecutorService.submit")
  static class OwnPoolInMethod extends Service {
    @GlobalTransactional
    public void run() {
      ExecutorService own = Executors.newFixedThreadPool(2);
      try {
        own.submit(this::write);
      } finally {
        own.shutdown();
      }
    }
  }

  @Stops("ExecutorService.invokeAll")
  static class ListOfTasks extends Service {
    @GlobalTransactional
    public void run(int count) throws InterruptedException {
      List<Callable<Integer>> tasks = new ArrayList<>();
      for (int i = 0; i < count; i++) {
        tasks.add(() -> sql.update("DELETE FROM t"));
      }
      Executors.newCachedThreadPool().invokeAll(tasks);
    }
  }

  @Stops("ExecutorCompletionService.submit")
  static class Completions extends Service {
    @GlobalTransactional
    public void run() {
      new ExecutorCompletionService<Integer>(Executors.newCachedThreadPool())
          .submit(() -> sql.update("DELETE FROM t"));
    }
  }

  @Stops("new Thread")
  static class UnreadableTask {
    @GlobalTransactional
    public void run(Runnable task) {
      new Thread(task).start();
    }
  }

  @Stops("new Thread")
  static class TaskObject extends Service {
    record Cleanup(JdbcTemplate sql) implements Runnable {
      @Override
      public void run() {
        sql.update("DELETE FROM t");
      }
    }

    @GlobalTransactional
    public void run() {
      new Thread(new FutureTask<>(new Cleanup(sql), null), "cleanup").start();
    }
  }

  @Stops("does not carry")
  static class ThreadSubclass extends Service {
    @GlobalTransactional
    public void run() {
      new Thread() {
        @Override
        public void run() {
          write();
        }
      }.start();
    }
  }

  @Stops("ForkJoinPool.invoke")
  static class ForkJoin extends Service {
    @GlobalTransactional
    public void run() {
      ForkJoinPool.commonPool()
          .invoke(
              new RecursiveAction() {
                @Override
                protected void compute() {
                  write();
                }
              });
    }
  }

  @Stops({"Timer.schedule", "after the commit"})
  static class OnTimer extends Service {
    @GlobalTransactional
    public void run() {
      new Timer()
          .schedule(
              new TimerTask() {
                @Override
                public void run() {
                  write();
                }
              },
              1000L);
    }
  }

  @Stops("ScheduledExecutorService.schedule")
  static class Scheduled extends Service {
    @GlobalTransactional
    public void run(ScheduledExecutorService any) {
      any.schedule(this::write, 1, TimeUnit.SECONDS);
    }
  }

  @Stops("parallel stream")
  static class ParallelStream extends Service {
    @GlobalTransactional
    public void run(List<String> items) {
      items.parallelStream().forEach(item -> write());
    }
  }

  @Stops("parallel stream")
  static class MadeParallelLater extends Service {
    @GlobalTransactional
    public int run() {
      return IntStream.range(0, 9)
          .map(id -> sql.update("DELETE FROM t WHERE id = ?", id))
          .parallel()
          .sum();
    }
  }

  @Stops(value = "CompletableFuture.runAsync", with = SelfCallCases.Stock.class)
  static class BranchInTask {
    @Autowired SelfCallCases.Stock stock;

    @GlobalTransactional
    public void run() {
      CompletableFuture.runAsync(() -> stock.hold("book"));
    }
  }

  @Stops({"Mono.subscribe", "block()"})
  static class Subscribes {
    @Autowired WebClient web;

    @GlobalTransactional
    public void run() {
      web.post().retrieve().bodyToMono(String.class).map(String::strip).subscribe();
    }
  }

  @Starts
  static class Blocks extends Service {
    @Autowired WebClient web;

    @GlobalTransactional
    public void run() {
      web.post().retrieve().toBodilessEntity().block();
      web.mutate().baseUrl(URL).build().get().retrieve().toBodilessEntity().toFuture().join();
      Flux.range(1, 3).map(each -> each * 2).subscribe(each -> LOG.info("{}", each));
    }
  }

  @Configuration(proxyBeanMethods = false)
  static class OwnExecutors {
    @Bean
    Executor delegating() {
      return new Executor() {
        private final Executor inner = Executors.newCachedThreadPool();

        @Override
        public void execute(Runnable task) {
          inner.execute(task);
        }
      };
    }

    @Bean
    ThreadPoolTaskExecutor springs() {
      return new ThreadPoolTaskExecutor();
    }

    @Bean
    ForkJoinPool forkJoin() {
      return new ForkJoinPool(1);
    }
  }

  @Starts(with = OwnExecutors.class)
  static class OnExecutorBeans extends Service {
    @Autowired Executor delegating;
    @Autowired ThreadPoolTaskExecutor springs;

    @GlobalTransactional
    public void run() {
      delegating.execute(this::write);
      springs.submitCompletable(this::write).join();
    }
  }

  @Stops(value = "ForkJoinPool.execute", with = OwnExecutors.class)
  static class OnForkJoinBean extends Service {
    @Autowired ForkJoinPool forkJoin;

    @GlobalTransactional
    public void run() {
      forkJoin.execute(this::write);
    }
  }

  static final class Background {
    private static final ExecutorService POOL = Executors.newCachedThreadPool();

    static void run(Runnable task) {
      POOL.execute(task);
    }
  }

  @Stops("ThroughHelper.writes -> Background.run")
  static class ThroughHelper extends Service {
    @GlobalTransactional
    public void logs() {
      Background.run(() -> LOG.info("placed"));
    }

    @GlobalTransactional
    public void writes() {
      Background.run(this::write);
    }
  }

  @Starts
  static class Carried extends Service {
    private final Executor sameThread = Runnable::run;

    @GlobalTransactional
    public void run(Executor given) throws Exception {
      pool.submit(this::write).get();
      CompletableFuture.runAsync(this::write, pool).thenRun(this::write).join();
      CompletableFuture.runAsync(this::write, sameThread).join();
      CompletableFuture.runAsync(this::write, given).join();
      new ExecutorCompletionService<Integer>(pool).submit(() -> sql.update("DELETE FROM t"));
      Executors.unconfigurableExecutorService(pool).execute(this::write);

      Transaction tx = entente.currentTransaction().orElseThrow();
      new Thread(tx.carry(this::write)).start();
      Background.run(tx.carry(this::write));
      Background.run(carried(this::write));
      Executors.newCachedThreadPool()
          .submit(() -> tx.attach(() -> sql.update("DELETE FROM t")))
          .get();
    }

    private Runnable carried(Runnable task) {
      return entente.currentTransaction().map(tx -> tx.carry(task)).orElse(task);
    }
  }

  static class Prices {
    private final Map<String, Long> known = new ConcurrentHashMap<>();

    public long of(String item) {
      return known.getOrDefault(item, 0L);
    }
  }

  @Starts(with = Prices.class)
  static class OnlyComputes extends Service {
    interface Line {
      long total();
    }

    private final AtomicLong placed = new AtomicLong();
    @Autowired Prices prices;
    @Autowired Environment environment;

    @GlobalTransactional
    public void run(List<String> items, List<Line> lines) throws InterruptedException {
      long sum = items.parallelStream().mapToLong(prices::of).sum();
      sum += lines.parallelStream().mapToLong(Line::total).sum();
      long total = sum;
      items.parallelStream().map(String::strip).toList().stream().forEach(item -> write());
      items.parallelStream().sequential().forEach(item -> write());
      items.parallelStream().collect(Collectors.toMap(Function.identity(), prices::of));
      CompletableFuture.runAsync(() -> LOG.info("{} {}", total, environment.getProperty("a")));
      CompletableFuture.supplyAsync(placed::incrementAndGet).join();
      Executors.newFixedThreadPool(2, task -> new Thread(task, "sums"))
          .invokeAll(items.stream().<Callable<Long>>map(item -> () -> prices.of(item)).toList());
      new Thread(this::audit).start();
      write();
    }

    @OutsideTransaction
    void audit() {
      write();
    }
  }
}
