package io.entente.storetest.internal;

import static io.entente.storetest.internal.BarrierDriver.together;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import io.entente.sdk.idempotence.Idempotence;
import io.entente.sdk.idempotence.IdempotenceException;
import io.entente.sdk.idempotence.IdempotenceException.Code;
import io.entente.sdk.idempotence.KeyState;
import io.entente.sdk.idempotence.StateMachine;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.assertj.core.api.ThrowableAssert;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every idempotence store must do. A store's test extends it. */
public abstract class IdempotenceContract {
  private static final Duration AGES = Duration.ofMinutes(2);

  private StoreFixture fixture;
  private Idempotence keys;
  private final List<Idempotence> opened = new ArrayList<>();
  private final AtomicInteger runs = new AtomicInteger();

  enum Order {
    NEW,
    PAID,
    SHIPPED
  }

  record Receipt(String text, BigDecimal amount) {}

  /** Makes an empty store. */
  protected abstract StoreFixture fresh() throws Exception;

  @BeforeEach
  void open() throws Exception {
    fixture = fresh();
    keys = open(options -> options.duplicateWait(AGES).lease(AGES));
  }

  @AfterEach
  void close() throws Exception {
    opened.forEach(Idempotence::close);
    if (fixture != null) {
      fixture.close();
    }
  }

  private Idempotence open(UnaryOperator<Idempotence.Builder> options) {
    opened.add(options.apply(Idempotence.builder(fixture.records())).open());
    return opened.get(opened.size() - 1);
  }

  private static Code failure(ThrowableAssert.ThrowingCallable call) {
    return catchThrowableOfType(IdempotenceException.class, call).code();
  }

  private int count(Idempotence through, String key, Object request) {
    return through.run(key, request, Integer.class, attempt -> runs.incrementAndGet());
  }

  @Test
  void ofManyThreadsExactlyOneSavesAKeyAndOneMovesIt() throws Exception {
    for (int round = 0; round < 10; round++) {
      String key = "k" + round;
      assertThat(together(24, i -> () -> keys.saveStatusIfAbsent(key, "new")))
          .containsOnlyOnce(true);
      List<Boolean> moved = together(24, i -> () -> keys.checkAndSetStatus(key, "new", "by " + i));
      assertThat(moved).containsOnlyOnce(true);
      assertThat(keys.checkStatus(key)).contains("by " + moved.indexOf(true));
      assertThat(together(8, i -> () -> keys.delete(key))).containsOnlyOnce(true);
      assertThat(keys.checkAndSetStatus(key, "new", "other")).isFalse();
      assertThat(keys.checkStatus(key)).isEmpty();
    }
  }

  @Test
  void keysAndStatusesAreExactText() {
    List<String> distinct =
        List.of(
            "key",
            "KEY",
            "key ",
            "k\u00e9y",
            "ke\u0301y",
            "\ud83d\ude00",
            "\ud83d\ude01",
            "$where",
            "{a}'\"\\%",
            "\u20ac".repeat(85),
            "00",
            "0");
    assertThat(distinct).allMatch(keys::saveIfAbsent).noneMatch(keys::saveIfAbsent);
    keys.saveStatusIfAbsent("s", "$p\u00e1id");
    assertThat(List.of("$P\u00e1id", "$paid", "$p\u00e1id "))
        .noneMatch(near -> keys.checkAndSetStatus("s", near, "x"));
    assertThat(keys.checkAndSetStatus("s", "$p\u00e1id", "$p\u00e1id")).isTrue();
    assertThat(keys.checkStatus("s")).contains("$p\u00e1id");
    for (String bad : List.of("", " ", "x".repeat(256), "\u20ac".repeat(86), "a\0", "\ud83d")) {
      assertThat(failure(() -> keys.saveIfAbsent(bad))).isEqualTo(Code.INVALID);
    }
    assertThat(failure(() -> keys.saveStatusIfAbsent("t", "@done"))).isEqualTo(Code.INVALID);
  }

  @Test
  void aTypedMachineMakesOnlyItsLegalTransitions() {
    StateMachine<Order> orders =
        keys.states(Order.NEW).allow(Order.NEW, Order.PAID).allow(Order.PAID, Order.SHIPPED);
    assertThat(
            List.of(
                orders.start("o"), orders.start("o"), orders.move("o", Order.PAID, Order.SHIPPED)))
        .containsExactly(true, false, false);
    assertThatThrownBy(() -> orders.move("o", Order.NEW, Order.SHIPPED))
        .hasMessageContaining(
            "NEW to SHIPPED is not a legal transition; from there it may go to [PAID]");
    assertThat(orders.move("o", Order.NEW, Order.PAID)).isTrue();
    assertThat(orders.state("o")).contains(Order.PAID);
  }

  @Test
  void racingDuplicatesWaitAndAllGetTheOneResult() throws Exception {
    Receipt receipt = new Receipt("\u00e9 \ud83d\ude00\n", new BigDecimal("1.10"));
    for (int round = 0; round < 10; round++) {
      String key = "k" + round;
      CountDownLatch asking = new CountDownLatch(16);
      Callable<Receipt> duplicate =
          () -> {
            asking.countDown();
            return keys.run(
                key,
                "request",
                Receipt.class,
                attempt -> {
                  runs.incrementAndGet();
                  asking.await();
                  return receipt;
                });
          };
      assertThat(together(16, i -> duplicate)).containsOnly(receipt);
    }
    assertThat(runs).hasValue(10);
    assertThat(keys.lookUp("k0", Receipt.class)).isEqualTo(new KeyState.Done<>(receipt));
    assertThat(keys.lookUp("other", Receipt.class)).isInstanceOf(KeyState.Absent.class);
  }

  @Test
  void anotherRequestIsRefusedAndTheSameOneRespelledIsNot() {
    Map<String, Object> respelled = new LinkedHashMap<>();
    respelled.put("amount", new BigDecimal("1.5"));

    respelled.put("text", "a");
    assertThat(count(keys, "k", new Receipt("a", new BigDecimal("1.50"))))
        .isEqualTo(count(keys, "k", respelled));
    assertThat(
            failure(
                () -> count(keys, "k", new Receipt("a", new BigDecimal("1.50000000000000000001")))))
        .isEqualTo(Code.MISMATCH);
    respelled.put("email", null);
    assertThat(failure(() -> count(keys, "k", respelled))).isEqualTo(Code.MISMATCH);
    assertThat(failure(() -> count(keys, "opaque", new Object()))).isEqualTo(Code.INVALID);
    keys.saveIfAbsent("mark");
    assertThat(
            List.of(failure(() -> count(keys, "mark", null)), failure(() -> keys.checkStatus("k"))))
        .containsOnly(Code.MISMATCH);
    assertThat(runs).hasValue(1);
  }

  static final class Booking {
    public ZonedDateTime at = ZonedDateTime.parse("2024-01-02T03:04:05+01:00[Europe/Paris]");
    long amount = 100;
  }

  @Test
  void aRequestStillMatchesTheRecordThatHasLessOfIt() {
    // Release 1 wrote neither the zone nor the field with no getter.
    count(keys, "old", Map.of("at", "2024-01-02T03:04:05+01:00"));
    assertThat(count(keys, "old", new Booking())).isEqualTo(1);

    count(keys, "new", new Booking());
    Booking other = new Booking();
    other.amount = 200;
    assertThat(failure(() -> count(keys, "new", other))).isEqualTo(Code.MISMATCH);
  }

  @Test
  void aResultTypeThatCannotBeReadIsRefusedBeforeTheWork() {
    assertThat(failure(() -> keys.run("k", 1, Runnable.class, attempt -> runs::incrementAndGet)))
        .isEqualTo(Code.INVALID);
    assertThat(keys.lookUp("k", Integer.class)).isInstanceOf(KeyState.Absent.class);
  }

  @Test
  void aDuplicateInFlightIsToldSoAndAFailureFreesTheKey() {
    Idempotence impatient = open(options -> options.duplicateWait(Duration.ZERO));
    assertThatThrownBy(
            () ->
                keys.run(
                    "k",
                    1,
                    Integer.class,
                    attempt -> {
                      assertThat(failure(() -> count(impatient, "k", 1)))
                          .isEqualTo(Code.IN_PROGRESS);
                      assertThat(impatient.lookUp("k", Integer.class))
                          .isInstanceOf(KeyState.Running.class);
                      throw new IOException("boom");
                    }))
        .isInstanceOf(IOException.class);
    assertThat(count(impatient, "k", 2)).isEqualTo(1);
  }

  /** A closed Idempotence renews no lease, as if its process had died. */
  private void lapse(Idempotence holder, String key) {
    holder.close();
    await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(AGES)
        .until(() -> keys.lookUp(key, Integer.class) instanceof KeyState.Abandoned);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void oneDuplicateTakesOverFromADeadHolderWhichCanThenNeitherFinishNorFree(boolean fails) {
    Idempotence dying = open(options -> options.lease(Duration.ofMillis(50)));
    assertThatThrownBy(
            () ->
                dying.run(
                    "k",
                    1,
                    Integer.class,
                    attempt -> {
                      lapse(dying, "k");
                      assertThat(failure(() -> count(keys, "k", 1))).isEqualTo(Code.ABANDONED);
                      assertThatThrownBy(
                              () ->
                                  keys.runRepeatable(
                                      "k",
                                      1,
                                      Integer.class,
                                      failing -> {
                                        throw new IOException(
                                            "a takeover that fails keeps the news of the first"
                                                + " holder");
                                      }))
                          .isInstanceOf(IOException.class);
                      assertThat(
                              together(
                                  8,
                                  i ->
                                      () ->
                                          keys.runRepeatable(
                                              "k",
                                              1,
                                              Integer.class,
                                              next ->
                                                  next.isTakeover() ? runs.incrementAndGet() : -1)))
                          .containsOnly(1);
                      if (fails) {
                        throw new IOException("late failure");
                      }
                      return 99;
                    }))
        .hasMessageContaining(fails ? "late failure" : "was taken over");
    assertThat(count(keys, "k", 1)).isEqualTo(1);
  }

  @Test
  void aLivingHoldersLeaseIsRenewed() throws Exception {
    Idempotence brief = open(options -> options.lease(Duration.ofMillis(300)));
    Idempotence dying = open(options -> options.lease(Duration.ofMillis(300)));
    brief.run(
        "k",
        1,
        Integer.class,
        attempt -> {
          // Once a later lease of the same length has lapsed, only a renewal can hold this one.
          dying.run(
              "later",
              1,
              Integer.class,
              later -> {
                lapse(dying, "later");
                return 1;
              });
          await()
              .pollDelay(Duration.ZERO)
              .atMost(AGES)
              .until(() -> keys.lookUp("k", Integer.class) instanceof KeyState.Running);
          return 1;
        });
  }

  @Test
  void workWhoseResultCannotBeStoredStillRunsOnce() {
    for (int i = 0; i < 2; i++) {
      assertThat(
              failure(
                  () ->
                      keys.run(
                          "k",
                          1,
                          String.class,
                          attempt -> "x".repeat(runs.incrementAndGet() << 20))))
          .isEqualTo(Code.NO_RESULT);
    }
    assertThat(runs).hasValue(1);
    for (int i = 0; i < 2; i++) {
      assertThat(keys.run("void", 1, Void.class, attempt -> null)).isNull();
    }
  }

  private String charge(Idempotence through, String note, Callable<?> pause) throws Exception {
    return through.runInTransaction(
        "k",
        1,
        String.class,
        attempt -> {
          fixture.write(attempt.local(Object.class), note);
          pause.call();
          return note;
        });
  }

  @Test
  void inASharedTransactionOnlyOneRunEverCommits() throws Exception {
    if (!fixture.hasTransactions()) {
      assertThat(failure(() -> charge(keys, "never", () -> 0))).isEqualTo(Code.INVALID);
      return;
    }
    assertThatThrownBy(
            () ->
                charge(
                    keys,
                    "failed",
                    () -> {
                      throw new IOException("boom");
                    }))
        .isInstanceOf(IOException.class);
    Idempotence slow = open(options -> options.lease(Duration.ofMillis(50)));
    assertThat(
            failure(
                () ->
                    charge(
                        slow,
                        "fenced",
                        () -> {
                          lapse(slow, "k");
                          return assertThat(together(12, i -> () -> charge(keys, "won", () -> 0)))
                              .containsOnly("won");
                        })))
        .isEqualTo(Code.FENCED);
    assertThat(fixture.effects()).containsExactly("won");
  }

  @Test
  void recordsExpireAndOthersStay() {
    keys.saveIfAbsent("kept");
    Idempotence brief = open(options -> options.retention(Duration.ofMillis(100)));
    for (int i = 0; i < 520; i++) {
      brief.saveIfAbsent("k" + i);
    }
    count(brief, "run", 1);
    await()
        .atMost(AGES)
        .until(
            () ->
                keys.checkStatus("k0").isEmpty()
                    && keys.checkStatus("k519").isEmpty()
                    && keys.lookUp("run", Integer.class) instanceof KeyState.Absent);
    assertThat(keys.saveIfAbsent("kept")).isFalse();
  }

  @Test
  void aStoreThatIsDownIsAnErrorAndNeverAbsent() {
    fixture.disconnect();
    assertThat(
            List.<ThrowableAssert.ThrowingCallable>of(
                () -> keys.saveIfAbsent("k"),
                () -> keys.delete("k"),
                () -> keys.checkStatus("k"),
                () -> keys.checkAndSetStatus("k", "a", "b"),
                () -> keys.lookUp("k", Integer.class),
                () -> count(keys, "k", 1),
                () -> Idempotence.open(fixture.records())))
        .map(IdempotenceContract::failure)
        .containsOnly(Code.UNAVAILABLE);
    assertThat(runs).hasValue(0);
  }
}
