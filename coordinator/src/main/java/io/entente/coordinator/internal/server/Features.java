package io.entente.coordinator.internal.server;

import io.entente.coordinator.internal.features.Feature;
import io.entente.coordinator.internal.features.alerts.AlertsFeature;
import io.entente.coordinator.internal.features.calls.CallsFeature;
import io.entente.coordinator.internal.features.config.ConfigFeature;
import io.entente.coordinator.internal.features.dtm.DtmFeature;
import io.entente.coordinator.internal.features.jobs.JobsFeature;
import io.entente.coordinator.internal.features.logs.LogsFeature;
import io.entente.coordinator.internal.features.rules.RulesFeature;
import io.entente.coordinator.internal.features.sequences.SequencesFeature;
import io.entente.coordinator.internal.loop.LoopContext;
import java.util.List;

/** The features of this build. Nothing else outside their folders names one. */
public final class Features {
  private Features() {}

  /**
   * A feature comes after those whose state machines it uses. The command's help has this order
   * too.
   */
  public static List<Feature> all() {
    return List.of(
        new AlertsFeature(),
        new LogsFeature(),
        new SequencesFeature(),
        new RulesFeature(),
        new ConfigFeature(),
        new CallsFeature(),
        new JobsFeature(),
        new DtmFeature());
  }

  /** Adds the state machines of them all to a loop. */
  public static void install(LoopContext loop) {
    all().forEach(feature -> feature.install(loop));
  }
}
