package io.entente.logback;

import static io.entente.rigs.StockResource.BOOK;
import static io.entente.rigs.StockResource.RESERVE;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import io.entente.jdbc.JdbcBarrier;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.StockResource;
import io.entente.sdk.Barrier;
import io.entente.sdk.Resource;
import io.entente.sdk.internal.serving.CallRunner;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

class SdkLogContextTest extends CoordinatorRig {
  private static final Resource<String, Boolean> TELL =
      Resource.of("tell", String.class, Boolean.class);

  private final List<String> seen = new CopyOnWriteArrayList<>();

  private boolean look(String where) {
    return seen.add(where + " " + MDC.get("xid") + "/" + MDC.get("branch"));
  }

  @Test
  void aBodyGetsItsContextBackAfterEverythingThatItNests() {
    stock.servedBy(caller);
    stock.during = this::look;
    try (MDC.MDCCloseable own = MDC.putCloseable("branch", "Lisbon")) {
      caller.inTransaction(
          "x",
          tx -> {
            tx.callLocal("a", RESERVE, BOOK);
            look("body");
            caller.withoutTransaction(() -> look("outside"));
            caller.inTransaction("y", inner -> look("inner"));
            CompletableFuture.runAsync(tx.carry(() -> look("carried"))).join();
            return look("body");
          });
      look("after");
    }
    assertThat(seen)
        .containsExactly(
            "try x/a",
            "body x/null",
            "outside null/null",
            "inner y/null",
            "carried x/null",
            "body x/null",
            "confirm x/a",
            "after null/Lisbon");
  }

  @Test
  void aHandlerGetsItsContextBackAfterEverythingThatItNests() {
    stock.servedBy(caller);
    caller.serve(
        TELL,
        (branch, words) -> {
          caller.withoutTransaction(() -> look("outside"));
          caller.respectingLocks(() -> look("locking"));
          caller.inTransaction(
              "y",
              tx -> {
                tx.callLocal("b", RESERVE, BOOK);
                return look("inner");
              });
          return look("handler");
        },
        Barrier.none());
    caller.saga("x").pivot("a", TELL, "").run();
    assertThat(seen).containsExactly("outside x/a", "locking x/a", "inner y/null", "handler x/a");
  }

  @Test
  void aMessagesLocalTransactionHasItsXid() {
    caller
        .message("x")
        .to("a", TELL, "")
        .send(caller.outbox("outbox", JdbcBarrier.of(stock.database)), branch -> look("work"));
    look("after");
    assertThat(seen).containsExactly("work x/@sender", "after null/null");
  }

  @Test
  void theWarningAboutAFailedHandlerHasItsXidAndBranch() {
    AppenderBase<ILoggingEvent> appender =
        new AppenderBase<>() {
          @Override
          protected void append(ILoggingEvent event) {
            look(event.getFormattedMessage());
          }
        };
    appender.start();
    Logger sdk = (Logger) LoggerFactory.getLogger(CallRunner.class);
    sdk.addAppender(appender);
    own(() -> sdk.detachAppender(appender));
    serveStock();
    stock.during =
        phase -> {
          stock.mend();
          throw new IllegalStateException("once");
        };
    StockResource.order(caller, "x").run();
    assertThat(seen).containsExactly("Try of stock.reserve failed in transaction x x/a");
  }
}
