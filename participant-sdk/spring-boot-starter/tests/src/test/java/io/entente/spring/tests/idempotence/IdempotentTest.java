package io.entente.spring.tests.idempotence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.sdk.idempotence.IdempotenceException;
import io.entente.spring.tests.support.WholeApplication;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.JdbcTemplate;

class IdempotentTest extends WholeApplication {
  @Autowired JdbcTemplate sql;

  @Test
  void aRepeatGetsTheStoredResultAndAFailureFreesTheKey() throws Exception {
    assertThatThrownBy(
            () ->
                work.once(
                    "k",
                    1,
                    () -> {
                      throw new IOException();
                    }))
        .isInstanceOf(IOException.class);
    List<UUID> first = work.once("k", 1, () -> store.note("ran"));
    assertThat(work.once("k", 1, () -> store.note("ran"))).isEqualTo(first);
    assertThatThrownBy(() -> work.once("k", 2, () -> store.note("ran")))
        .isInstanceOf(IdempotenceException.class);
    assertThat(store.notes()).containsExactly("ran");
  }

  @Test
  void theKeyStandsAroundTheGlobalTransaction() throws Exception {
    work.onceGlobally("k", () -> store.add(1));
    work.onceGlobally("k", () -> store.add(1));
    assertThat(store.amounts()).containsExactly(1, 1, 1);
  }

  @Test
  void transactionalWorkCommitsWithItsKey() throws Exception {
    assertThatThrownBy(
            () ->
                work.onceLocally(
                    "k",
                    () -> {
                      store.add(1);
                      throw new IOException();
                    }))
        .isInstanceOf(IOException.class);
    work.onceLocally("k", () -> store.add(2));
    work.onceLocally("k", () -> store.add(4));
    assertThat(store.amounts()).containsExactly(2, 2, 2);
  }

  @Test
  void aSlowTransactionalRunKeepsItsKeyLocked() throws Exception {

    work.onceInTransaction(
        "slow",
        () ->
            work.suspended(
                () ->
                    assertThat(
                            sql.queryForList(
                                "SELECT status FROM entente_idempotence FOR UPDATE SKIP LOCKED"))
                        .hasSize(
                            sql.queryForObject(
                                "SELECT COUNT(*) - 1 FROM entente_idempotence", Integer.class))));
  }

  @Test
  void aRollbackFreesTheKeyOfRepeatableWork() throws Exception {
    failAfter(() -> work.repeatably("again", () -> store.note("undone")));
    work.required(() -> work.repeatably("again", () -> store.note("kept")));

    assertThatThrownBy(() -> work.required(() -> work.repeatably("again", () -> {})))
        .hasStackTraceContaining("another global transaction");
    assertThat(store.notes()).containsExactly("kept");
  }

  @Test
  void aResultThatWasUndoneIsNeverGivenOut() {
    failAfter(() -> work.once("undone", 1, () -> store.note("undone")));
    assertThatThrownBy(() -> work.once("undone", 1, () -> {}))
        .isInstanceOf(IdempotenceException.class);
    assertThatThrownBy(() -> work.local(() -> work.once("local", 1, () -> {})))
        .hasMessageContaining("inside a local transaction");
    assertThat(store.notes()).isEmpty();
  }
}
