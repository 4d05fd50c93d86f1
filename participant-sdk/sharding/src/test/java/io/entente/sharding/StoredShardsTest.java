package io.entente.sharding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import io.entente.sdk.Entente;
import io.entente.testkit.TestCoordinator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDate;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A coordinator and two databases of format 1, stopped in a growth's pause, which was waiting for a
 * transaction whose initiator has gone. Each table has another placement, and the same four rows.
 */
class StoredShardsTest {
  private static final String FIXTURE = "../../tests/compatibility/format-1/sharding.zip";

  @TempDir Path data;

  @Test
  void theGrowthFinishesAndEachRowIsWhereItsKeySays() throws Exception {
    unpack();
    try (HikariDataSource a = load("a.sql");
        HikariDataSource b = load("b.sql");
        TestCoordinator coordinator =
            TestCoordinator.start(Map.of("data", data.toString(), "retention", "36500d"));
        Entente entente = coordinator.connect("bank");
        Sharding sharding =
            Sharding.builder(entente, "shards", coordinator.httpAddress())
                .function("length", String::length)
                .database("a", a)
                .database("b", b)
                .open()) {
      String fences = "SELECT DISTINCT layout, phase FROM entente_shard_fence";
      assertThat(ShardedSetUp.rows(a, fences)).containsExactly("a PAUSED");

      sharding.serveGrowth(Duration.ofMinutes(1));
      await()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(
              () -> {
                assertThat(ShardedSetUp.rows(a, fences)).containsExactly("a,b OPEN");
                assertThat(sharding.rule().map(ShardingRule::databases)).hasValue(ShardedSetUp.TWO);
              });

      assertThat(ShardedSetUp.rows(b, "SELECT id, balance FROM by_modulo_1"))
          .containsExactlyInAnyOrder("1 100", "3 100");
      DataSource source = sharding.dataSource();
      List<Long> ids = List.of(1L, 2L, 3L, 4L);
      List<String> emails = List.of("a@x", "bb@x", "\u00e9@x", "Dddd@x");
      List<String> lands = List.of("de", "us", "fr", "jp");
      assertFound(source, "by_modulo WHERE id", ids);
      assertFound(source, "by_range WHERE id", ids);
      assertFound(source, "by_hash WHERE email", emails);
      assertFound(source, "by_custom WHERE email", emails);
      assertFound(source, "by_list WHERE land", lands);
      assertFound(source, "by_both WHERE id", ids);
      assertFound(source, "by_both WHERE land", lands);
      assertFound(
          source,
          "by_date WHERE born",
          ids.stream().map(id -> LocalDate.of(2026, 1, id.intValue())).toList());
    }
  }

  private static void assertFound(DataSource source, String where, List<?> keys)
      throws SQLException {
    try (Connection connection = source.getConnection();
        PreparedStatement query = connection.prepareStatement("SELECT id FROM " + where + " = ?")) {
      for (Object key : keys) {
        query.setObject(1, key);
        try (ResultSet row = query.executeQuery()) {
          assertThat(row.next()).as("%s = %s", where, key).isTrue();
          assertThat(row.getInt(1)).isEqualTo(keys.indexOf(key) + 1);
        }
      }
    }
  }

  private HikariDataSource load(String script) throws SQLException {
    HikariDataSource pool = DatabaseKind.H2.create();
    ShardedSetUp.update(pool, "RUNSCRIPT FROM '" + data.resolve(script) + "' CHARSET 'UTF-8'");
    return pool;
  }

  private void unpack() throws IOException {
    Files.createDirectory(data.resolve("journal"));
    try (ZipFile zip = new ZipFile(FIXTURE)) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        Files.copy(zip.getInputStream(entry), data.resolve(entry.getName()));
      }
    }
  }
}
