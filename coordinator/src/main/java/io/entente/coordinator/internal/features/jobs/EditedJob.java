package io.entente.coordinator.internal.features.jobs;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.entente.coordinator.internal.document.ApiField;
import io.entente.coordinator.internal.document.ApiSchema;
import io.entente.coordinator.internal.document.BranchDocument;
import io.entente.coordinator.internal.document.RetryDocument;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A job as it is put, and as it is given back for editing. */
@ApiSchema("JobDefinition")
record EditedJob(@JsonUnwrapped Options options, @JsonUnwrapped JobDocument job) {
  /**
   * The fields beside a job's own.
   *
   * @param version in a request, the one that was edited, or 0 for a new job. Without it, whatever
   *     is there is replaced
   */
  record Options(
      @Nullable Long version, @ApiField(max = 100) @Nullable String by, @Nullable Boolean dryRun) {}

  /** The fields of a plan that a job may have. */
  record JobPlan(
      @ApiField(byDefault = "message") @Nullable String mode,
      @ApiField(as = Duration.class) @Nullable String timeout,
      @Nullable Map<String, String> labels,
      @Nullable RetryDocument retry,
      @Nullable List<String> numbers,
      @ApiField(required = true) List<BranchDocument> branches) {}
}
