package io.entente.system.operation;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.compatibility.Directories;
import io.entente.coordinator.internal.server.Server;
import io.entente.coordinator.internal.settings.ServerSettings;
import io.entente.coordinator.internal.settings.Setting;
import io.entente.coordinator.internal.settings.SettingValues;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CommandRun;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.StockResource;
import io.entente.sdk.Entente;
import io.entente.sdk.Outcome;
import io.entente.sdk.Resource;
import io.entente.sdk.Transaction;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server whose wall clock steps while it runs, and across a restart. */
class ClockTest {
  @TempDir Path data;
  private final AtomicLong offsetHours = new AtomicLong();

  private String retention = "7d";

  private Server serve() {
    SettingValues values = new SettingValues();
    Map.of(
            Setting.DATA,
            data.toString(),
            Setting.PORT,
            "0",
            Setting.HTTP_PORT,
            "0",
            Setting.MIN_FREE_DISK,
            "0",
            Setting.RETENTION,
            retention,
            Setting.TIMEOUT,
            "10m")
        .forEach((setting, value) -> values.set(setting, value, setting.key()));
    return new Server(
        ServerSettings.of(values), () -> Instant.now().plus(Duration.ofHours(offsetHours.get())));
  }

  @ParameterizedTest
  @ValueSource(longs = {1, -1})
  void aStepOfAnHourTimesNothingOutAndStopsNoTimer(long hours) {
    try (Server server = serve();
        StockResource stock = new StockResource();
        Entente entente = stock.servedBy(Entente.connect(server.address(), "shop"))) {
      entente.inTransaction(
          "x",
          tx -> {
            tx.call("a", StockResource.RESERVE, StockResource.BOOK);
            offsetHours.set(hours);
            Outcome brief =
                entente
                    .tcc("brief")
                    .branch("a", Resource.of("unserved", String.class, String.class), "")
                    .timeout(Duration.ofMillis(200))
                    .run();
            return assertThat(brief.toString()).contains("timed out after 200ms");
          });
      assertThat(entente.outcome("x")).containsInstanceOf(Outcome.Committed.class);
    }
  }

  @Test
  void noIdentityRepeatsWhenTheClockIsSetBackAcrossARestart() {
    List<Long> began = new ArrayList<>();
    for (long hours : List.of(1L, -1L, 0L)) {
      offsetHours.set(hours);
      try (Server server = serve();
          Entente entente = Entente.connect(server.address(), "shop")) {
        String xid = entente.inTransaction(entente.newXid(), Transaction::xid);
        began.add(
            CommandRun.run(
                    Map.of(),
                    "tx",
                    "show",
                    xid,
                    "--json",
                    "--server",
                    server.httpAddress().toString())
                .json()
                .path("began")
                .asLong());
      }
    }
    assertThat(began).isSorted().doesNotHaveDuplicates();
  }

  private static void begin(ApiTestClient api, String xid) {
    api.post("/v1/transactions", "{'xid': '%s', 'mode': 'tcc', 'open': true}", xid).json(202);
    api.post("/v1/transactions/" + xid + "/commit", "{}").json(200);
  }

  private static List<String> found(ApiTestClient api, String query) {
    return api.get("/v1/transactions?" + query).json(200).findValuesAsText("xid");
  }

  private static void awaitAlert(ApiTestClient api, String words) {
    CoordinatorRig.eventually()
        .untilAsserted(
            () -> assertThat(api.get("/v1/alerts").body()).contains("clock-step", words));
  }

  @Test
  void aStartAYearAheadExpiresNothingAndLaterSearchesAndExpiryGoOn() {
    try (Server server = serve()) {
      begin(new ApiTestClient(server.httpAddress()), "before");
    }
    offsetHours.set(365 * 24);
    try (Server server = serve()) {
      ApiTestClient api = new ApiTestClient(server.httpAddress());
      begin(api, "ahead");
      awaitAlert(api, "ahead of the last record");
    }
    offsetHours.set(0);
    try (Server server = serve()) {
      ApiTestClient api = new ApiTestClient(server.httpAddress());
      begin(api, "after");
      awaitAlert(api, "behind the last record");
      assertThat(found(api, "")).containsExactly("after", "ahead", "before");
      assertThat(found(api, "since=1h&until=" + Instant.now().plusSeconds(5)))
          .containsExactly("after", "before");
      assertThat(found(api, "since=" + Instant.now().plus(Duration.ofDays(300))))
          .containsExactly("ahead");
    }
    retention = "1s";
    try (Server server = serve()) {
      ApiTestClient api = new ApiTestClient(server.httpAddress());
      CoordinatorRig.eventually().untilAsserted(() -> assertThat(found(api, "")).isEmpty());
    }
  }

  @Test
  void aStoredClockStillLeadsToTheTransactionsOfEachPeriod() throws IOException {
    Directories.unpack("clock.zip", data);
    retention = "36500d";
    try (Server server = serve()) {
      ApiTestClient api = new ApiTestClient(server.httpAddress());
      assertThat(found(api, "since=2026-05-31T00:00:00Z&until=2026-06-03T00:00:00Z"))
          .containsExactly("after", "before");
      assertThat(found(api, "since=2027-01-01T00:00:00Z")).containsExactly("ahead");
    }
  }
}
