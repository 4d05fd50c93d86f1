package io.entente.coordinator.internal.features.jobs;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.entente.coordinator.internal.document.BranchDocument;
import io.entente.coordinator.internal.document.FieldChecks;
import io.entente.coordinator.internal.document.PlanDocument;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job as people write it, and as the journal keeps it. Component names are the field names, and
 * whatever one release accepts here every later one must.
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record JobDocument(
    @Nullable String cron,
    @Nullable String every,
    @Nullable String zone,
    @Nullable String missed,
    @Nullable String overlap,
    @Nullable PlanDocument plan) {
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
