package io.entente.system.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.sdk.Barrier;
import io.entente.sdk.Branch;
import io.entente.sdk.Entente;
import io.entente.sdk.Outcome;
import io.entente.sdk.Resource;
import io.entente.sdk.Tcc;
import io.entente.sdk.TccPlan;
import java.util.Base64;
import java.util.Random;

/** Fills a history with finished transactions that do not compress. */
final class HistoryFiller {
  private static final Resource<String, Void> SINK = Resource.of("sink", String.class, Void.class);
  private static final int STEPS = 6;

  private final Entente entente;
  private final Random random = new Random(1);
  private int count;

  HistoryFiller(Entente entente) {
    this.entente = entente;
    entente.serve(
        SINK,
        new Tcc<String, Void>() {
          @Override
          public Void reserve(Branch branch, String input) {
            return null;
          }

          @Override
          public void confirm(Branch branch, String input, Void result) {
            // Only the history matters.
          }

          @Override
          public void cancel(Branch branch, String input, Void result) {
            // Only the history matters.
          }
        },
        Barrier.none());
  }

  /** Adds about this many megabytes, in transactions of six. */
  void add(int megabytes) {
    byte[] noise = new byte[750_000];
    for (int added = 0; added < megabytes; added += STEPS) {
      TccPlan plan = entente.tcc("ballast-" + count++);
      for (int step = 0; step < STEPS; step++) {
        random.nextBytes(noise);
        plan.branch("s" + step, SINK, Base64.getEncoder().encodeToString(noise));
      }
      assertThat(plan.run()).isInstanceOf(Outcome.Committed.class);
    }
  }
}
