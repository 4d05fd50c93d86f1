package io.entente.examples.bank.audit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OutcomeTallyTest {
  private final OutcomeTally tally = new OutcomeTally();

  private List<String> audit(AuditedBank.Sums first, AuditedBank.Sums second) {
    return tally.audit(Map.of("a", first, "b", second), 2000);
  }

  @Test
  void theAuditFindsLostMoneyMoneyOnHoldAndATransferThatNobodyWasToldOf() {
    AuditedBank.Sums untouched = new AuditedBank.Sums(1000, 0, 0);
    assertThat(audit(untouched, untouched)).isEmpty();
    assertThat(audit(new AuditedBank.Sums(999, 0, 0), untouched))
        .contains("the total is 1999, and was 2000");
    assertThat(audit(new AuditedBank.Sums(1000, 5, 0), untouched))
        .singleElement()
        .asString()
        .contains("held=5");
    assertThat(audit(new AuditedBank.Sums(990, 0, 0), new AuditedBank.Sums(1010, 0, 0))).hasSize(2);
  }
}
