package io.entente.system.operation;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.coordinator.internal.server.Server;
import io.entente.coordinator.internal.settings.ServerSettings;
import io.entente.coordinator.internal.settings.Setting;
import io.entente.coordinator.internal.settings.SettingValues;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.StockResource;
import io.entente.sdk.Entente;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Days pass here by restarting the server on a clock that is further ahead. */
class RetentionTest {
  private final SettingValues settings = new SettingValues();
  @TempDir Path data;

  private Server start(int day) {
    Server server =
        new Server(
            ServerSettings.of(
                settings.set(Setting.DATA, data.toString(), "").set(Setting.HTTP_PORT, "0", "")),
            InstantSource.offset(InstantSource.system(), Duration.ofDays(day)));
    settings.set(Setting.PORT, server.address().split(":")[1], "");
    return server;
  }

  @Test
  void thePurgeKeepsTheRowsOfATransactionThatIsStuckForLongerThanTheRetention() {
    settings.set(Setting.PORT, "0", "");
    Server server = start(0);
    try (StockResource stock = new StockResource();
        Entente entente =
            stock.servedBy(
                Entente.builder(server.address(), "shop")
                    .purgeInterval(Duration.ofMillis(50))
                    .phaseTwoWait(Duration.ofMillis(1))
                    .connect())) {
      Supplier<List<String>> rows =
          () -> stock.column("SELECT UTF8TOSTRING(xid) FROM entente_barrier");
      StockResource.commit(entente, "old");
      server.close();
      server = start(2);
      stock.failIn("confirm", "locked");
      StockResource.order(entente, "stuck").run();
      server.close();
      // Days in which no server runs do not count, so the retention is made to pass.
      settings.set(Setting.RETENTION, "2s", "");
      server = start(30);
      CoordinatorRig.eventually().until(() -> entente.outcome("old").isEmpty());
      server.close();
      settings.set(Setting.RETENTION, "7d", "");
      server = start(30);
      StockResource.order(entente, "new").run();
      CoordinatorRig.eventually()
          .untilAsserted(() -> assertThat(rows.get()).containsExactly("stuck", "new"));
      assertThat(Long.parseLong(stock.column("SELECT horizon FROM entente_barrier_store").get(0)))
          .isLessThan(
              Long.parseLong(stock.column("SELECT MIN(began) FROM entente_barrier").get(0)));

      stock.mend();
      CoordinatorRig.eventually()
          .untilAsserted(() -> assertThat(rows.get()).containsExactly("new"));
      StockResource.commit(entente, "old");
      assertThat(stock.effects())
          .containsOnlyOnce("stuck/a confirm")
          .filteredOn("old/a confirm"::equals)
          .as("an expired xid begins anew")
          .hasSize(2);
    } finally {
      server.close();
    }
  }
}
