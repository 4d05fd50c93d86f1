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

class ShopTest {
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
    try (Databases databases = new Databases(postgresql);
        TestCoordinator coordinator = TestCoordinator.start()) {
      Entente entente =
          Entente.builder(coordinator.address(), "shop")
              .phaseTwoWait(Duration.ofMinutes(1))
              .connect();
      Twins twins = new Twins(entente, coordinator.httpAddress(), databases);
      try (entente;
          Sharding sharding = twins.sharding) {
        List<Long> customers = Tour.run(twins);
        sharding.serveGrowth(Duration.ofMinutes(1));
        Growing.run(twins, customers, () -> null);
        assertThat(twins.faults()).isEmpty();
      }
    }
  }
}
