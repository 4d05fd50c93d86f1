package io.entente.spring.tests.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.entente.protocol.ErrorCode;
import io.entente.sdk.EntenteException;
import io.entente.sdk.RolledBackException;
import io.entente.spring.tests.support.AnnotatedCalls;
import io.entente.spring.tests.support.OperatorClient;
import io.entente.spring.tests.support.WholeApplication;
import io.entente.testkit.TestCoordinator;
import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.web.client.RestClient;

/** Work that the rules turn away. */
class RefusalsTest extends WholeApplication {
  @Autowired TestCoordinator coordinator;
  @Autowired RestClient client;

  @Value("http://127.0.0.1:${local.server.port}/api")
  String api;

  @AfterEach
  void lift() throws Exception {
    new OperatorClient(coordinator).put("/v1/rules", "{}");
  }

  private void hold() throws Exception {
    branches.hold("refused", 1);
  }

  private void refuseHolds(ErrorCode code) throws Exception {
    new OperatorClient(coordinator)
        .put(
            "/v1/rules",
            code == ErrorCode.LIMITED
                ? "{'limits': [{'resource': 'test.hold', 'perSecond': 0.01, 'burst': 1}]}"
                : "{'resources': {'test.hold':"
                    + " {'breaker': {'window': 1, 'minimum': 1, 'cutOffFor': '1m'}}}}");
    assertThatThrownBy(() -> work.required(() -> branches.hold("broken", 1)))
        .isInstanceOf(IOException.class);
  }

  private static void isRefused(ErrorCode code, AnnotatedCalls.Task task) {
    assertThatThrownBy(task::run)
        .isInstanceOfSatisfying(
            EntenteException.class, refusal -> assertThat(refusal.code()).isEqualTo(code));
  }

  private static int statusOf(ErrorCode code) {
    return code == ErrorCode.LIMITED ? 429 : 503;
  }

  private int post(String path, String key) {
    return client
        .post()
        .uri(api + path)
        .header("Idempotency-Key", key)
        .exchange((request, response) -> response.getStatusCode().value());
  }

  @ParameterizedTest
  @EnumSource(names = {"LIMITED", "CUT_OFF"})
  void aRefusalThatBeganNothingLeavesTheXidAndTheKeysFree(ErrorCode code) throws Exception {
    String key = "first-" + code;
    refuseHolds(code);
    isRefused(code, () -> work.named(key, this::hold));
    isRefused(code, () -> work.named(key, () -> catchThrowable(this::hold)));
    isRefused(code, () -> work.onceGlobally(key, this::hold));
    assertThat(post("/once/hold", key)).isEqualTo(statusOf(code));
    assertThat(store.amounts()).containsExactly(0, 0, 0);

    lift();
    work.named(key, this::hold);
    work.onceGlobally(key, this::hold);
    assertThat(post("/once/hold", key)).isEqualTo(200);
    assertThat(store.amounts()).containsExactly(3, 3, 3);
  }

  @ParameterizedTest
  @EnumSource(names = {"LIMITED", "CUT_OFF"})
  void aLaterRefusalRollsBack(ErrorCode code) throws Exception {
    refuseHolds(code);
    isRefused(
        code,
        () ->
            work.required(
                () -> {
                  store.note("undone");
                  hold();
                }));
    assertThatThrownBy(
            () ->
                work.required(
                    () -> {
                      store.note("undone");
                      assertThat(post("/open/hold", "unused")).isEqualTo(statusOf(code));
                    }))
        .isInstanceOf(RolledBackException.class);
    assertThat(store.notes()).isEmpty();
    assertThat(store.amounts()).containsExactly(0, 0, 0);
  }

  @Test
  void aRefusalAtPlainSqlOrAtAnOutgoingRequestIsTheSame() throws Exception {
    new OperatorClient(coordinator)
        .put("/v1/rules", "{'limits': [{'perSecond': 0.01, 'burst': 1}]}");
    work.required(() -> store.note("first"));
    isRefused(ErrorCode.LIMITED, () -> work.named("sql", () -> store.note("refused")));
    isRefused(ErrorCode.LIMITED, () -> work.both(() -> store.note("refused")));
    isRefused(ErrorCode.LIMITED, () -> work.named("sql", () -> post("/open/refused", "unused")));
    lift();
    work.named("sql", () -> store.note("second"));
    assertThat(store.notes()).containsExactlyInAnyOrder("first", "second");
  }
}
