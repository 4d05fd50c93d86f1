package io.entente.spring.tests.startup;

import io.entente.spring.GlobalTransactional;
import io.entente.spring.OutsideTransaction;
import io.entente.spring.tests.startup.EscapeContexts.Service;
import io.entente.spring.tests.startup.EscapeContexts.Starts;
import io.entente.spring.tests.startup.EscapeContexts.Stops;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Configuration;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.transaction.annotation.Propagation;
import reactor.core.publisher.Mono;

/** Beans that continue a future, in whichever thread completes it. */
final class FutureCases {
  private FutureCases() {}

  @Configuration(proxyBeanMethods = false)
  @EnableAsync(proxyTargetClass = true)
  static class AsyncMethods {}

  static class Later {
    @Async
    public CompletableFuture<Integer> inside() {
      return CompletableFuture.supplyAsync(() -> 1);
    }

    @Async
    @OutsideTransaction
    public CompletableFuture<Integer> outside() {
      return CompletableFuture.completedFuture(1);
    }

    @Async
    @GlobalTransactional(propagation = Propagation.REQUIRES_NEW)
    public CompletableFuture<Integer> separate() {
      return CompletableFuture.completedFuture(1);
    }
  }

  @Stops({"thenAccept", "join the future first"})
  static class AfterCommonPool extends Service {

    @GlobalTransactional
    public void run() {
      CompletableFuture.supplyAsync(() -> 1).thenAccept(each -> write());
    }
  }

  @Stops({"thenAcceptAsync", "join the future first"})
  static class SubmittedByCommonPool extends Service {

    @GlobalTransactional
    public void run() {
      CompletableFuture.supplyAsync(() -> 1).thenAcceptAsync(each -> write(), pool);
    }
  }

  @Stops({"thenAccept", "join the future first"})
  static class AfterDefaultOnTimeout extends Service {

    @GlobalTransactional
    public void run() {
      CompletableFuture.supplyAsync(() -> 1, pool)
          .completeOnTimeout(0, 1, TimeUnit.SECONDS)
          .thenAccept(each -> write());
    }
  }

  @Stops({"thenAccept", "join the future first"})
  static class AfterTimeout extends Service {

    @GlobalTransactional
    public void run() {
      CompletableFuture.supplyAsync(() -> 1, pool)
          .orTimeout(1, TimeUnit.SECONDS)
          .exceptionally(late -> 0)
          .thenAccept(each -> write());
    }
  }

  @Stops({"thenAccept", "join the future first"})
  static class AfterDelay extends Service {

    @GlobalTransactional
    public void run() {
      CompletableFuture.supplyAsync(
              () -> 1, CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS, pool))
          .thenAccept(each -> write());
    }
  }

  @Stops({"whenComplete", "join the future first"})
  static class AfterPromise extends Service {

    @GlobalTransactional
    public void run() {
      new CompletableFuture<Integer>().whenComplete((value, error) -> write());
    }
  }

  @Stops({"thenRun", "join the future first"})
  static class AfterAll extends Service {

    @GlobalTransactional
    public void run() {
      CompletableFuture.allOf(
              CompletableFuture.supplyAsync(() -> 1, pool), CompletableFuture.supplyAsync(() -> 1))
          .thenRun(this::write);
    }
  }

  @Stops({"thenRun", "join the future first"})
  static class AfterAnyOfList extends Service {

    @GlobalTransactional
    public void run() {
      List<CompletableFuture<Integer>> all = new ArrayList<>();
      all.add(CompletableFuture.supplyAsync(() -> 1));
      CompletableFuture.anyOf(all.toArray(new CompletableFuture<?>[0])).thenRun(this::write);
    }
  }

  @Stops({"thenRun", "join the future first"})
  static class AfterAllOfStream extends Service {

    @GlobalTransactional
    public void run(List<String> items) {
      CompletableFuture.allOf(
              items.stream()
                  .map(item -> CompletableFuture.supplyAsync(() -> 1))
                  .toArray(CompletableFuture<?>[]::new))
          .thenRun(this::write);
    }
  }

  @Stops({"thenAccept", "join the future first"})
  static class AfterCombined extends Service {

    @GlobalTransactional
    public void run() {
      CompletableFuture.supplyAsync(() -> 1, pool)
          .thenCombine(CompletableFuture.supplyAsync(() -> 1), Integer::sum)
          .thenAccept(each -> write());
    }
  }

  @Stops({"thenAccept", "join the future first"})
  static class AfterComposed extends Service {

    @GlobalTransactional
    public void run() {
      CompletableFuture.supplyAsync(() -> 1, pool)
          .thenCompose(first -> CompletableFuture.supplyAsync(() -> 1))
          .thenAccept(each -> write());
    }
  }

  @Stops({"ThroughHelpers.run -> ThroughHelpers.save", "join the future first"})
  static class ThroughHelpers extends Service {

    @GlobalTransactional
    public void run() {
      save(price());
    }

    private CompletableFuture<Integer> price() {
      return CompletableFuture.supplyAsync(() -> 1);
    }

    private void save(CompletableFuture<Integer> price) {
      price.thenAccept(each -> write());
    }
  }

  @Stops({"thenAccept", "join the future first"})
  static class AfterLibrary extends Service {

    @GlobalTransactional
    public void run(HttpClient client, HttpRequest request) {
      send(client, request).thenAccept(each -> write());
    }

    @OutsideTransaction
    private CompletableFuture<?> send(HttpClient client, HttpRequest request) {
      return client.sendAsync(request, HttpResponse.BodyHandlers.discarding());
    }
  }

  @Stops(
      value = {"thenAccept", "join the future first"},
      with = {Later.class, AsyncMethods.class})
  static class AfterAsyncOutside extends Service {
    @Autowired Later later;

    @GlobalTransactional
    public void run() {
      later.outside().thenAccept(each -> write());
    }
  }

  @Stops(
      value = {"thenAccept", "join the future first"},
      with = {Later.class, AsyncMethods.class})
  static class AfterAsyncInNewTransaction extends Service {
    @Autowired Later later;

    @GlobalTransactional
    public void run() {
      later.separate().thenAccept(each -> write());
    }
  }

  @Starts(with = {Later.class, AsyncMethods.class})
  static class AfterAsync extends Service {
    @Autowired Later later;

    @GlobalTransactional
    public void run() {
      later.inside().thenAccept(each -> write()).join();
    }
  }

  @Starts(with = ThreadCases.OwnExecutors.class)
  static class AfterCarriedSources extends Service {
    @Autowired ThreadPoolTaskExecutor springs;

    @GlobalTransactional
    public void run(CompletableFuture<Integer> given) {
      CompletableFuture.supplyAsync(() -> 1, pool)
          .thenApplyAsync(each -> each + 1, pool)
          .thenAccept(each -> write())
          .join();
      CompletableFuture.completedFuture(1).thenAccept(each -> write()).join();
      CompletableFuture.failedFuture(new IllegalStateException())
          .whenComplete((value, error) -> write());
      springs.submitCompletable(() -> 1).thenAccept(each -> write()).join();
      Mono.just(1).toFuture().thenAccept(each -> write()).join();
      given.thenAccept(each -> write()).join();
      CompletableFuture.allOf(CompletableFuture.supplyAsync(() -> 1, pool), given)
          .thenRun(this::write)
          .join();
      CompletableFuture.supplyAsync(() -> 1, pool)
          .thenAccept(each -> write())
          .orTimeout(1, TimeUnit.SECONDS)
          .join();
      CompletableFuture.supplyAsync(() -> 1, pool)
          .thenCompose(
              first -> {
                write();
                return CompletableFuture.supplyAsync(() -> 1);
              })
          .join();
      List<String> items = CompletableFuture.supplyAsync(() -> List.of("book")).join();
      CompletableFuture.allOf(
              items.stream()
                  .map(item -> CompletableFuture.supplyAsync(() -> 1, pool))
                  .toArray(CompletableFuture<?>[]::new))
          .thenRun(this::write)
          .join();
    }
  }

  @Starts
  static class ContinuationOnlyComputes extends Service {

    @GlobalTransactional
    public void run() {
      CompletableFuture.supplyAsync(() -> 1)
          .thenApply(Function.identity())
          .thenApply(each -> each * 2)
          .whenComplete((value, error) -> LOG.info("{}", value))
          .join();
      write();
    }
  }
}
