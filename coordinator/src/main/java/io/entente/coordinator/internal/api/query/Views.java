package io.entente.coordinator.internal.api.query;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import io.entente.coordinator.internal.dispatch.ResourceRegistry;
import io.entente.coordinator.internal.transaction.state.BranchKind;
import io.entente.coordinator.internal.transaction.state.BranchStatus;
import io.entente.coordinator.internal.transaction.state.Fact;
import io.entente.protocol.Reason;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.Url;
import io.entente.protocol.internal.plan.ForeignProtocol;
import io.entente.protocol.internal.plan.Mode;
import io.entente.protocol.internal.plan.Phase;
import io.entente.protocol.internal.plan.ResourceKind;
import io.entente.protocol.internal.plan.Status;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The documents of the HTTP API. Component names are its field names. */
public final class Views {
  private Views() {}

  /** A mapper that writes these documents, and reads those of newer servers too. */
  public static ObjectMapper mapper() {
    return JsonMapper.builder()
        .addModule(new JavaTimeModule())
        .addModule(withoutSecrets())
        .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
        .disable(SerializationFeature.FAIL_ON_EMPTY_BEANS)
        .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
        .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)
        .enable(DeserializationFeature.READ_UNKNOWN_ENUM_VALUES_USING_DEFAULT_VALUE)
        .build();
  }

  private static SimpleModule withoutSecrets() {
    return new SimpleModule()
        .addSerializer(Url.class, ToStringSerializer.instance)
        .addSerializer(ForeignProtocol.class, ToStringSerializer.instance);
  }

  /**
   * A transaction. In a list it has no check, branches or history. It has a deadline while one
   * applies.
   */
  public record TransactionView(
      String xid,
      long began,
      Mode mode,
      boolean open,
      Status status,
      boolean stuck,
      boolean held,
      boolean restored,
      @Nullable String trouble,
      @Nullable Reason reason,
      Map<String, String> labels,
      Map<String, Long> numbers,
      Instant createdAt,
      @Nullable Instant deadline,
      @Nullable Instant finishedAt,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable BranchView check,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<BranchView> branches,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<EventView> history) {}

  /**
   * A branch. {@code attempts} counts those that have ended in its latest phase, and it is {@code
   * resolved} if an operator's word has ended that phase.
   */
  public record BranchView(
      String name,
      String resource,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Map<String, String> urls,
      List<String> after,
      BranchKind part,
      String runBy,
      BranchStatus status,
      boolean parked,
      boolean resolved,
      int attempts,
      @Nullable String lastError,
      @Nullable Instant nextAttemptAt,
      @Nullable Json input,
      @Nullable Json result,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Json conflict,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String version) {}

  /**
   * A branch on its own, for its caller.
   *
   * @param outcome how its forward call stands: pending, done, rejected or failed
   */
  public record BranchReport(
      @JsonUnwrapped BranchView branch,
      String outcome,
      String xid,
      long began,
      Status transactionStatus,
      @Nullable Reason reason) {
    /** Whether the coordinator is making its forward call. */
    @JsonIgnore
    public boolean isUnderWay() {
      return outcome.equals("pending")
          && branch.part().precedesDecision()
          && !branch.runBy().equals("caller");
    }
  }

  /** A transaction's calls, by their starts, and the trace that they are in. */
  public record Calls(String traceId, List<CallView> calls) {}

  /**
   * One phase of one branch, through all its attempts.
   *
   * @param startedAt when its turn came
   * @param outcome pending, done, rejected or, if a rollback or a restore ended it, abandoned
   * @param resolved whether that outcome is an operator's word
   * @param failures the first and the latest
   */
  public record CallView(
      String branch,
      Phase phase,
      Instant startedAt,
      @Nullable Instant endedAt,
      String outcome,
      boolean resolved,
      int attempts,
      List<Failure> failures) {}

  /** An attempt that failed or, as attempt 0, the lack of an instance to make one on. */
  public record Failure(Instant at, int attempt, String error) {}

  /** One line of a transaction's history. */
  public record EventView(
      Instant at, String event, @Nullable String branch, @Nullable String detail) {}

  /** Transactions, newest first. While {@code next} is set there may be more, even after none. */
  public record TransactionPage(List<TransactionView> transactions, @Nullable String next) {}

  /** One stored record: where it is, what it says in words, and all that it holds. */
  public record RecordView(long began, String xid, int sequence, EventView summary, Json data) {}

  /** The records of whole transactions, oldest transaction first. */
  public record RecordPage(List<RecordView> records, @Nullable String next) {}

  /** A resource, the barrier store that it is bound to, and the calls that wait for it. */
  public record ResourceView(
      String resource,
      @Nullable String store,
      @Nullable ResourceKind kind,
      @Nullable String retry,
      int waiting,
      int backlog,
      double saturation,
      boolean cutOff,
      List<ResourceRegistry.InstanceLoad> instances) {}

  /** Every resource that has been served, or that calls are waiting for. */
  public record Participants(List<ResourceView> resources) {}

  /** The sequences, by name. */
  public record Sequences(List<Fact.Sequence> sequences) {}
}
