package io.entente.examples.sharded.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.entente.sdk.Entente;
import io.entente.sharding.Sharding;
import io.entente.testkit.TestCoordinator;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class ShardedShopTest {
  @Test
  void theShardsAgreeWithTheCopyOnH2() throws Exception {
    tourAndGrow(null);
  }

  @Test
  void theShardsAgreeWithTheCopyOnPostgreSql() throws Exception {
    String server = System.getenv("TEST_POSTGRESQL_URL");
    assertThat(server != null || !"true".equals(System.getenv("CI")))
        .as("TEST_POSTGRESQL_URL is not set, and CI=true forbids skipping")
        .isTrue();
    assumeTrue(server != null, "TEST_POSTGRESQL_URL is not set");
    tourAndGrow(server);
  }

  private static void tourAndGrow(@Nullable String postgresql) throws Exception {
    try (ShardDatabases databases = new ShardDatabases(postgresql);
        TestCoordinator coordinator = TestCoordinator.start()) {
      Entente entente =
          Entente.builder(coordinator.address(), "shop")
              .phaseTwoWait(Duration.ofMinutes(1))
              .connect();
      MirroredShop mirrored = new MirroredShop(entente, coordinator.httpAddress(), databases);
      try (entente;
          Sharding sharding = mirrored.sharding) {
        List<Long> customers = TwoDatabaseSteps.run(mirrored);
        sharding.serveGrowth(Duration.ofMinutes(1));
        GrowthSteps.run(mirrored, customers, () -> null);
        assertThat(mirrored.faults()).isEmpty();
      }
    }
  }
}
