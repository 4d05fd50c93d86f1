package io.entente.spring.tests.startup;

import io.entente.spring.GlobalTransactional;
import io.entente.spring.OutsideTransaction;
import io.entente.spring.tests.startup.EscapeContexts.Service;
import io.entente.spring.tests.startup.EscapeContexts.Starts;
import io.entente.spring.tests.startup.EscapeContexts.Stops;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;

/** Beans that start work and discard its future. */
final class DroppedFutureCases {
  private DroppedFutureCases() {}

  @Stops({"Task.run", "discards the future of CompletableFuture.runAsync", "join the future"})
  static class Task extends Service {
    @GlobalTransactional
    public void run() {
      CompletableFuture.runAsync(this::write, pool);
    }
  }

  @Stops("discards the future")
  static class EarlierStageInLoop extends Service {
    @GlobalTransactional
    public void run(List<String> items) {
      items.forEach(
          item -> CompletableFuture.runAsync(this::write, pool).thenRun(() -> LOG.info(item)));
    }
  }

  @Stops("discards the future")
  static class AllOf extends Service {
    @GlobalTransactional
    public void run() {
      CompletableFuture.allOf(CompletableFuture.runAsync(this::write, pool));
    }
  }

  @Stops("discards the future of DroppedFutureCases.FromHelper.start")
  static class FromHelper extends Service {
    @GlobalTransactional
    public void run() {
      start();
    }

    private CompletableFuture<Void> start() {
      return CompletableFuture.runAsync(this::write, pool);
    }
  }

  @Stops(value = "discards the future", with = ThreadCases.OwnExecutors.class)
  static class Submitted extends Service {
    @Autowired ThreadPoolTaskExecutor springs;

    @GlobalTransactional
    public void run() {
      springs.submitCompletable(this::write);
    }
  }

  static class Posts extends Service {
    @Autowired WebClient web;

    Mono<String> postLater() {
      return Mono.delay(Duration.ofSeconds(1)).then(web.post().retrieve().bodyToMono(String.class));
    }
  }

  @Stops({"Chain.run", "discards the future of Mono.toFuture", "block()"})
  static class Chain extends Posts {
    @GlobalTransactional
    public void run() {
      postLater().toFuture();
    }
  }

  @Stops("does not wait")
  static class ChainWithHandler extends Posts {
    @GlobalTransactional
    public void run() {
      postLater().toFuture().exceptionally(error -> "");
    }
  }

  @Stops({"Mono.subscribe", "block()"})
  static class SubscribedChain extends Posts {
    @GlobalTransactional
    public void run() {
      postLater().subscribe();
    }
  }

  @Starts(with = {FutureCases.Later.class, FutureCases.AsyncMethods.class})
  static class NothingIsLost extends Posts {
    private final List<CompletableFuture<Void>> started = new ArrayList<>();
    @Autowired FutureCases.Later later;

    @GlobalTransactional
    public void run() {
      CompletableFuture<Void> kept = CompletableFuture.runAsync(this::write, pool);
      kept.thenRun(() -> LOG.info("written"));
      CompletableFuture.allOf(kept);
      kept.join();
      CompletableFuture.runAsync(this::write, pool).join();
      CompletableFuture.runAsync(this::write, pool).exceptionally(error -> null);
      CompletableFuture.runAsync(() -> LOG.info("placed"), pool);
      pool.submit(this::write);
      later.inside();
      postLater().toFuture().join();
      Mono.delay(Duration.ofSeconds(1)).toFuture();
      startAndKeep();
      startOutside();
    }

    private CompletableFuture<Void> startAndKeep() {
      CompletableFuture<Void> future = CompletableFuture.runAsync(this::write, pool);
      started.add(future);
      return future;
    }

    @OutsideTransaction
    private CompletableFuture<Void> startOutside() {
      return CompletableFuture.runAsync(this::write);
    }
  }
}
