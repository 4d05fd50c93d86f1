package io.entente.storetest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.plan.Phase;
import io.entente.sdk.internal.barrier.BarrierStore;
import io.entente.storetest.internal.BarrierDriver;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a barrier store must do to be an outbox. A store's test extends it. */
public abstract class OutboxContract {

  @AutoClose private BarrierDriver fixture;
  private BarrierStore store;

  /** Makes an empty store. */
  protected abstract StoreUnderTest fresh() throws Exception;

  @BeforeEach
  void open() throws Exception {
    fixture = BarrierDriver.of(fresh());
    store = fixture.open();
  }

  private Answer.Verdict send(String xid, Callable<?> pause) throws Exception {
    return store
        .send(
            BarrierDriver.invocation(100, xid, Phase.CHECK),
            (local, none) -> {
              fixture.write(local, xid);
              pause.call();
              return Answer.done(Json.NULL);
            })
        .verdict();
  }

  private Answer.Verdict check(String xid) throws Exception {
    return store.check(BarrierDriver.invocation(100, xid, Phase.CHECK)).verdict();
  }

  @Test
  void aSenderThatCommittedIsFoundAndDoesNotRunAgain() throws Exception {
    assertThat(send("x", () -> 0)).isEqualTo(Answer.Verdict.DONE);
    assertThat(check("x")).isEqualTo(Answer.Verdict.DONE);
    assertThat(send("x", () -> 0)).isEqualTo(Answer.Verdict.DONE);
    assertThat(fixture.effects()).containsExactly("x");
  }

  @Test
  void aSenderThatDidNotCommitIsFencedForGood() throws Exception {
    assertThatThrownBy(
            () ->
                send(
                    "x",
                    () -> {
                      throw new IOException("died");
                    }))
        .hasMessage("died");
    assertThat(check("x")).isEqualTo(Answer.Verdict.REJECTED);
    assertThat(send("x", () -> 0)).isEqualTo(Answer.Verdict.REJECTED);
    assertThat(fixture.effects()).isEmpty();
  }

  @Test
  void aSenderThatPausesUntilAfterTheCheckCannotCommit() throws Exception {
    assertThat(send("x", () -> assertThat(check("x")).isEqualTo(Answer.Verdict.REJECTED)))
        .isEqualTo(Answer.Verdict.REJECTED);
    assertThat(fixture.effects()).isEmpty();
  }

  @Test
  void whenTheyRaceTheCheckSaysExactlyWhatCommitted() throws Exception {
    List<String> committed = new ArrayList<>();
    for (int round = 0; round < 100; round++) {
      String xid = "x" + round;
      long lead = round % 10 * 500_000L;
      List<Answer.Verdict> verdicts =
          BarrierDriver.together(
              2,
              i ->
                  () -> {
                    if (i == 0) {
                      LockSupport.parkNanos(lead);
                      return check(xid);
                    }
                    try {
                      return send(xid, () -> 0);
                    } catch (Exception e) {
                      if (!fixture.isConflict(e)) {
                        throw e;
                      }
                      return check(xid);
                    }
                  });
      assertThat(verdicts.get(1)).isEqualTo(verdicts.get(0));
      if (verdicts.get(0) == Answer.Verdict.DONE) {
        committed.add(xid);
      }
    }
    assertThat(fixture.effects()).containsExactlyInAnyOrderElementsOf(committed);
  }

  @Test
  void aRowThatMayHaveBeenPurgedIsNeverTakenForANo() throws Exception {
    send("x", () -> 0);
    store.purge(101);
    assertThat(check("x")).isEqualTo(Answer.Verdict.FAILED);
    assertThat(send("x", () -> 0)).isEqualTo(Answer.Verdict.FAILED);
    assertThat(fixture.effects()).containsExactly("x");
  }
}
