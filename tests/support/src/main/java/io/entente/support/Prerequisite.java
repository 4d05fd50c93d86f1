package io.entente.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

/** What a test needs of the machine. */
public final class Prerequisite {
  private Prerequisite() {}

  /** Without it the test is skipped, or in CI fails. */
  public static void need(boolean present, String otherwise) {
    assertThat(present || !"true".equals(System.getenv("CI")))
        .as("%s, and CI=true forbids skipping", otherwise)
        .isTrue();
    assumeTrue(present, otherwise);
  }
}
