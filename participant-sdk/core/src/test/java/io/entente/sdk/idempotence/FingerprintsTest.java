package io.entente.sdk.idempotence;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.sdk.internal.DefaultMapper;
import java.util.List;
import org.junit.jupiter.api.Test;

class FingerprintsTest {
  static final class Payment {
    private String card;

    public String getKind() {
      return "rent";
    }
  }

  @Test
  void aRequestWhoseHiddenFieldIsNullDoesNotPassForOneThatHasIt() {
    Payment byCard = new Payment();
    byCard.card = "4111";
    for (ObjectMapper mapper : List.of(DefaultMapper.standard(), new ObjectMapper())) {
      Fingerprints fingerprints = new Fingerprints(mapper);
      String stored = fingerprints.of(new Payment());

      assertThat(fingerprints.of(byCard)).isNotEqualTo(stored);
      assertThat(fingerprints.isFirstFormOf(byCard, stored)).isFalse();
    }
  }
}
