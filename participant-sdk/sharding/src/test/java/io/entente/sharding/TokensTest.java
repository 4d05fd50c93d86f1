package io.entente.sharding;

import static io.entente.coordinator.internal.transaction.state.Principal.Role.CALLER;
import static io.entente.coordinator.internal.transaction.state.Principal.Role.OPERATOR;
import static io.entente.coordinator.internal.transaction.state.Principal.Role.PARTICIPANT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.coordinator.internal.api.access.TokenFile;
import io.entente.sdk.Entente;
import io.entente.sharding.internal.growth.CoordinatorApi;
import io.entente.sharding.internal.growth.GrowthPlan;
import io.entente.sharding.internal.growth.ShardSwitch;
import io.entente.sharding.internal.growth.SwitchResult;
import io.entente.sharding.internal.rule.ShardDatabase;
import java.net.http.HttpClient;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Growth under a coordinator that has tokens, each of them for the ledgers alone. */
class TokensTest {
  private static final List<String> OWN = List.of("ledger*");

  private ShardedSetUp setUp;
  private ShardedAccounts accounts;
  private String admin;
  private String plain;

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    Path path = folder.resolve("tokens.json");
    TokenFile file = new TokenFile(path);
    admin = file.create("admin", Map.of(CALLER, OWN, OPERATOR, OWN), Instant.EPOCH);
    plain = file.create("plain", Map.of(PARTICIPANT, OWN), Instant.EPOCH);
    String bank = file.create("bank", Map.of(CALLER, OWN, PARTICIPANT, OWN), Instant.EPOCH);
    setUp = new ShardedSetUp(DatabaseKind.H2, Map.of("tokens", path.toString()), bank, admin);
    accounts = new ShardedAccounts(setUp);
  }

  @AfterEach
  void stop() {
    accounts.close();
    setUp.close();
  }

  private SwitchResult change(Entente client, String token, Duration patience) throws Exception {
    Map<String, ShardDatabase> databases = new HashMap<>();
    setUp.pools.forEach(
        (name, pool) -> databases.put(name, new ShardDatabase(accounts.name, name, pool, false)));
    CoordinatorApi api =
        new CoordinatorApi(
            client,
            accounts.name,
            setUp.coordinator.httpAddress(),
            HttpClient.newHttpClient(),
            token);
    return new ShardSwitch(
            new GrowthPlan(ShardedSetUp.TWO, ShardedSetUp.FOUR), databases, api, patience, () -> {})
        .run();
  }

  @Test
  void onlyTheHttpTokenNeedsToBeAnOperators() throws Exception {
    try (Entente client = setUp.connect(plain);
        Sharding worker = setUp.builder(client, accounts.name).open()) {
      worker.serveGrowth(Duration.ofMinutes(1));
      assertThat(worker.grow(ShardedSetUp.FOUR).rows()).isEqualTo(4);
      assertThat(setUp.api(accounts.name).version()).isEqualTo(2);
    }
  }

  @Test
  void aWorkerThatCouldNotSaveTheNewRuleDoesNotPauseWrites() throws Exception {
    assertThatThrownBy(() -> change(setUp.entente, plain, Duration.ZERO))
        .hasMessageContaining("403");
    accounts.commit(() -> accounts.update("UPDATE @ SET balance = 7"));
    assertThat(accounts.balances(ShardedSetUp.TWO)).hasSize(8).containsOnly(7);
  }

  @Test
  void aWorkerWaitsForATransactionThatItMayNotSee() throws Exception {
    try (Entente client = setUp.connect(plain)) {
      accounts.rollBack(
          () -> {
            accounts.update("UPDATE @ SET balance = 7");
            assertThatThrownBy(() -> change(client, admin, Duration.ZERO))
                .hasMessageContaining("may still be undone");
          });
      accounts.commit(() -> accounts.update("UPDATE @ SET balance = balance + 1"));
      change(client, admin, Duration.ofMinutes(1));
      assertThat(accounts.balances(ShardedSetUp.FOUR)).hasSize(8).containsOnly(101);
    }
  }
}
