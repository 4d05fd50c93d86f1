package io.entente.examples.manual.tcc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.sdk.Rejected;
import io.entente.spring.ServedHandlers;
import io.entente.testkit.HandlerChecker;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.jdbc.core.JdbcTemplate;

@SpringBootTest(properties = {"entente.embedded=true", "spring.application.name=bank"})
class TransferTest {
  @Autowired TccApplication.Bank bank;
  @Autowired ServedHandlers handlers;
  @Autowired JdbcTemplate sql;

  @BeforeEach
  void reset() {
    sql.execute("DROP TABLE IF EXISTS account");
    sql.execute("CREATE TABLE account (id VARCHAR(9) PRIMARY KEY, balance INT, held INT)");
    sql.update("INSERT INTO account VALUES ('ann', 100, 0)");
  }

  @Test
  void aTransferToNobodyHoldsNothing() {
    assertThatThrownBy(() -> bank.transfer("ann", "eve", 30)).isInstanceOf(Rejected.class);
    assertThat(annHas(100, 0)).isTrue();
  }

  @Test
  void theDebitSurvivesRepeatedAndReorderedCalls() {
    HandlerChecker.of(handlers::serveOn, "accounts.debit", Map.of("id", "ann", "amount", 30))
        .beforeEach(this::reset)
        .afterCommit("30 is spent", () -> annHas(70, 0))
        .afterRollback("nothing is spent or held", () -> annHas(100, 0))
        .verify();
  }

  private boolean annHas(int balance, int held) {
    String query = "SELECT id FROM account WHERE balance = ? AND held = ?";
    return sql.queryForList(query, balance, held).size() == 1;
  }
}
