package io.entente.spring.tests;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.sdk.Action;
import io.entente.sdk.Branch;
import io.entente.sdk.CallHandler;
import io.entente.sdk.KeyRange;
import io.entente.sdk.RangeTask;
import io.entente.spring.tests.support.Contexts;
import io.entente.spring.tests.support.OperatorClient;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

class RangeTasksTest extends Contexts {
  record Rate(int amount) {}

  /** Each of its calls fails once, after its write. */
  static class Interest implements RangeTask<Rate, Integer> {
    final JdbcTemplate sql;
    final Set<String> branches = ConcurrentHashMap.newKeySet();

    Interest(DataSource source) {
      sql = new JdbcTemplate(source);
    }

    @Override
    public KeyRange keys(Branch branch, Rate rate) {
      sql.update("INSERT INTO t VALUES (1)");
      failOnce(branch);
      return new KeyRange(1, sql.queryForObject("SELECT MAX(id) FROM account", Long.class));
    }

    @Override
    public Integer run(Branch branch, Rate rate, KeyRange part) {
      int rows =
          sql.update(
              "UPDATE account SET balance = balance + ? WHERE id BETWEEN ? AND ?",
              rate.amount(),
              part.first(),
              part.last());
      failOnce(branch);
      return rows;
    }

    private void failOnce(Branch branch) {
      if (branches.add(branch.name())) {
        throw new IllegalStateException("not yet");
      }
    }
  }

  @Test
  void aSplitJobReachesEachRowOnceThoughItsCallsFail() {
    withDatabase()
        .withBean("interest", Interest.class)
        .run(
            context -> {
              Interest interest = context.getBean(Interest.class);
              interest.sql.execute("CREATE TABLE account (id INT PRIMARY KEY, balance INT)");
              interest.sql.execute("INSERT INTO account SELECT X, 100 FROM SYSTEM_RANGE(1, 10)");
              OperatorClient operator = new OperatorClient(coordinator);
              operator.put(
                  "/v1/jobs/interest",
                  "{'plan': {'branches': [{'name': 'pay', 'resource': 'test.interest', 'input':"
                      + " {'amount': 5}, 'split': 3}]}}");
              operator.post("/v1/jobs/interest/runs?wait=1m");
              assertThat(interest.branches)
                  .containsExactlyInAnyOrder("pay:keys", "pay:1of3", "pay:2of3", "pay:3of3");
              assertThat(interest.sql.queryForList("SELECT balance FROM account", Integer.class))
                  .hasSize(10)
                  .containsOnly(105);
            });
  }

  static class Idle implements RangeTask<Rate, Integer> {
    @Override
    public KeyRange keys(Branch branch, Rate rate) {
      return KeyRange.EMPTY;
    }

    @Override
    public Integer run(Branch branch, Rate rate, KeyRange part) {
      return 0;
    }
  }

  static class KeysApart extends Idle {
    @Override
    @Transactional(propagation = Propagation.REQUIRES_NEW)
    public KeyRange keys(Branch branch, Rate rate) {
      return KeyRange.EMPTY;
    }
  }

  static class AlsoAnAction extends Idle implements Action<Rate, Integer> {
    @Override
    public Integer run(Branch branch, Rate rate) {
      return 0;
    }
  }

  static class AlsoAService extends Idle implements CallHandler<Rate, Integer> {
    @Override
    public Integer call(Rate rate) {
      return 0;
    }
  }

  @Test
  void aTaskThatCannotWorkStopsTheStart() {
    failsWith(withDatabase().withBean(KeysApart.class), "would leave the barrier's transaction");
    failsWith(withDatabase().withBean(AlsoAnAction.class), "make it two beans");
    failsWith(withDatabase().withBean(AlsoAService.class), "make it two beans");
  }
}
