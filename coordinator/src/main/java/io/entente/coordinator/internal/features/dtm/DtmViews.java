package io.entente.coordinator.internal.features.dtm;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import io.entente.coordinator.internal.transaction.state.BranchKind;
import io.entente.coordinator.internal.transaction.state.BranchState;
import io.entente.coordinator.internal.transaction.state.BranchStatus;
import io.entente.coordinator.internal.transaction.state.TransactionState;
import io.entente.protocol.internal.plan.BranchUrls;
import io.entente.protocol.internal.plan.Phase;
import io.entente.protocol.internal.plan.Status;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Transactions as DTM's {@code query} and {@code all} show them. */
final class DtmViews {
  private final DtmDialect dialect = new DtmDialect();

  @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Global(
      long id,
      String gid,
      String transType,
      String status,
      String protocol,
      String createTime,
      String updateTime,
      @Nullable String finishTime,
      @Nullable String rollbackTime,
      @Nullable String rollbackReason) {}

  @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
  record Operation(
      String gid, String branchId, String op, String url, String status, String binData) {}

  record Found(@Nullable Global transaction, List<Operation> branches) {}

  static String status(TransactionState transaction) {
    return switch (transaction.status()) {
      case ACTIVE -> transaction.plan().open() ? "prepared" : "submitted";
      case COMMITTING -> "submitted";
      case ROLLING_BACK -> "aborting";
      case COMMITTED -> "succeed";
      case ROLLED_BACK -> "failed";
    };
  }

  static Global global(TransactionState transaction) {
    String end = Instant.ofEpochMilli(transaction.finishedAt()).toString();
    return new Global(
        transaction.began(),
        transaction.xid(),
        DtmDialect.type(transaction.plan().mode()),
        status(transaction),
        "http",
        Instant.ofEpochMilli(transaction.createdAt()).toString(),
        Instant.ofEpochMilli(
                Math.max(
                    transaction.createdAt(),
                    Math.max(transaction.decidedAt(), transaction.finishedAt())))
            .toString(),
        transaction.status() == Status.COMMITTED ? end : null,
        transaction.status() == Status.ROLLED_BACK ? end : null,
        transaction.reason() == null ? null : transaction.reason().toString());
  }

  Found whole(TransactionState transaction) {
    List<Operation> operations = new ArrayList<>();
    for (BranchState branch : transaction.branches()) {
      BranchStatus status = branch.status();
      if (branch.kind() == BranchKind.TCC) {
        operations.add(
            operation(transaction, branch, Phase.CANCEL, status == BranchStatus.CANCELLED));
        operations.add(
            operation(transaction, branch, Phase.CONFIRM, status == BranchStatus.CONFIRMED));
      } else if (branch.kind() != BranchKind.SENDER) {
        if (branch.kind() == BranchKind.STEP) {
          operations.add(
              operation(transaction, branch, Phase.COMPENSATE, status == BranchStatus.COMPENSATED));
        }
        operations.add(operation(transaction, branch, Phase.ACTION, branch.lastResult() != null));
      }
    }
    return new Found(global(transaction), operations);
  }

  private Operation operation(
      TransactionState transaction, BranchState branch, Phase phase, boolean done) {
    BranchUrls urls = branch.plan().urls();
    return new Operation(
        transaction.xid(),
        branch.name(),
        phase.key(),
        urls == null ? "" : Objects.toString(urls.of(phase), ""),
        done ? "succeed" : phase.isForward() && branch.isRejected() ? "failed" : "prepared",
        Base64.getEncoder().encodeToString(dialect.payload(branch.plan().input()).getBytes(UTF_8)));
  }
}
