package io.entente.coordinator.internal.features.jobs;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.entente.coordinator.internal.document.ApiField;
import io.entente.coordinator.internal.document.BranchDocument;
import io.entente.coordinator.internal.document.FieldChecks;
import io.entente.coordinator.internal.document.PlanDocument;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job as people write it, and as the journal keeps it. Component names are the field names, and
 * whatever one release accepts here every later one must.
 *
 * @param cron five fields, or six with seconds first
 * @param missed all or latest
 * @param overlap wait, skip or allow
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record JobDocument(
    @Nullable String cron,
    @ApiField(as = Duration.class) @Nullable String every,
    @ApiField(byDefault = "UTC") @Nullable String zone,
    @ApiField(byDefault = "all") @Nullable String missed,
    @ApiField(byDefault = "wait") @Nullable String overlap,
    @ApiField(required = true, as = EditedJob.JobPlan.class) @Nullable PlanDocument plan) {
  JobDocument withoutSecrets() {
    PlanDocument whole = requireNonNull(plan);
    List<BranchDocument> shown =
        FieldChecks.list("branches", whole.branches()).stream()
            .map(BranchDocument::withoutSecrets)
            .toList();
    return new JobDocument(
        cron, every, zone, missed, overlap, whole.with(null, whole.mode(), shown));
  }
}
