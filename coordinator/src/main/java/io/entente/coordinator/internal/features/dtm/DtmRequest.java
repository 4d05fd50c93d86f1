package io.entente.coordinator.internal.features.dtm;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import com.fasterxml.jackson.databind.node.TextNode;
import io.entente.coordinator.internal.document.FieldChecks;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.RetryPolicy;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.Url;
import io.entente.protocol.internal.plan.BranchPlan;
import io.entente.protocol.internal.plan.BranchUrls;
import io.entente.protocol.internal.plan.ForeignProtocol;
import io.entente.protocol.internal.plan.Mode;
import io.entente.protocol.internal.plan.Plan;
import io.entente.protocol.internal.plan.Trace;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The body of a DTM request, and the plan that it stands for. Times are seconds, and 0 is unset.
 */
@JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
record DtmRequest(
    @Nullable String gid,
    @Nullable String transType,
    @Nullable List<@Nullable Step> steps,
    @Nullable List<@Nullable String> payloads,
    @Nullable String customData,
    @Nullable String queryPrepared,
    @Nullable String rollbackReason,
    @Nullable String branchId,
    @Nullable String data,
    @Nullable String confirm,
    @Nullable String cancel,
    @Nullable Map<String, @Nullable String> branchHeaders,
    int timeoutToFail,
    int retryInterval,
    int requestTimeout,
    int retryLimit,
    boolean concurrent,
    boolean waitResult) {

  private static final long PREPARED_MS = 35_000;
  private static final int YEAR_SECONDS = 365 * 86_400;
  private static final long RETRY_CAP_MS = 60_000;
  private static final int MAX_HEADER_BYTES = 8 << 10;
  private static final Pattern HEADER_NAME =
      Pattern.compile(
          "(?i)(?!(host|content-length|transfer-encoding|connection|upgrade|expect|entente-.*)$)[\\w!#$%&'*+.^`|~-]+");

  record Step(@Nullable String action, @Nullable String compensate, @Nullable String data) {}

  /** What {@code custom_data} holds. */
  record Custom(
      boolean concurrent,
      @Nullable Map<Integer, @Nullable List<@Nullable Integer>> orders,
      int delay) {}

  String xid() {
    return FieldChecks.required("gid", gid);
  }

  Mode mode() {
    String type =
        FieldChecks.choice("trans_type", transType, "saga", "tcc", "msg", "xa", "workflow");
    if (type.equals("xa") || type.equals("workflow")) {
      throw new RefusedException(
          ErrorCode.UNSUPPORTED,
          "Entente does not support DTM's " + type + " transactions; use saga, tcc or msg");
    }
    return type.equals("msg") ? Mode.MESSAGE : Mode.valueOf(type.toUpperCase(Locale.ROOT));
  }

  Plan toPlan(boolean open, Custom custom, @Nullable Trace trace) {
    Mode mode = mode();
    long timeoutMs = millis("timeout_to_fail", timeoutToFail);
    long intervalMs = millis("retry_interval", retryInterval);
    if (retryLimit < 0) {
      throw FieldChecks.wrong("retry_limit", "must not be negative");
    }
    return new Plan(
        xid(),
        mode,
        open,
        timeoutMs != 0 ? timeoutMs : mode == Mode.SAGA ? YEAR_SECONDS * 1000L : PREPARED_MS,
        Map.of("protocol", DtmDialect.NAME),
        mode == Mode.TCC ? List.of() : branches(mode, custom),
        intervalMs == 0
            ? null
            : RetryPolicy.exponential(
                Duration.ofMillis(intervalMs),
                2,
                Duration.ofMillis(Math.max(intervalMs, RETRY_CAP_MS))),
        open && mode == Mode.MESSAGE
            ? BranchPlan.sender("").at(BranchUrls.step(url("query_prepared", queryPrepared), null))
            : null,
        delayMs(custom),
        trace,
        new ForeignProtocol(
            DtmDialect.NAME,
            headers(),
            millis("request_timeout", requestTimeout),
            intervalMs,
            mode == Mode.SAGA && retryLimit > 0 ? Math.max(retryLimit, retryLimit + 1) : 0,
            mode == Mode.TCC),
        List.of());
  }

  long delayMs(Custom custom) {
    return mode() == Mode.MESSAGE ? millis("custom_data.delay", custom.delay) : 0;
  }

  /** A TCC branch, whose Try the client runs itself. */
  BranchPlan toBranch() {
    return BranchPlan.of(FieldChecks.required("branch_id", branchId), "", input(data), List.of())
        .at(new BranchUrls(true, null, url("confirm", confirm), url("cancel", cancel)))
        .runByCaller();
  }

  private List<BranchPlan> branches(Mode mode, Custom custom) {
    List<Step> given = FieldChecks.list("steps", steps);
    if (given.isEmpty()) {
      throw FieldChecks.wrong("steps", "needs at least one step");
    } else if (payloads != null && !payloads.isEmpty() && payloads.size() != given.size()) {
      throw FieldChecks.wrong("payloads", "must have one entry for each step");
    }
    List<BranchPlan> branches = new ArrayList<>();
    for (int i = 0; i < given.size(); i++) {
      Step step = given.get(i);
      String at = "steps[" + i + "].";
      branches.add(
          BranchPlan.of(
                  id(i),
                  "",
                  input(payloads == null || payloads.isEmpty() ? step.data : payloads.get(i)),
                  after(i, mode, custom))
              .at(
                  BranchUrls.step(
                      url(at + "action", step.action),
                      mode == Mode.SAGA ? url(at + "compensate", step.compensate) : null)));
    }
    return branches;
  }

  private List<String> after(int step, Mode mode, Custom custom) {
    if (!(mode == Mode.SAGA ? custom.concurrent : concurrent)) {
      return step == 0 ? List.of() : List.of(id(step - 1));
    }
    return mode != Mode.SAGA || custom.orders == null
        ? List.of()
        : FieldChecks.list("custom_data.orders." + step, custom.orders.get(step)).stream()
            .distinct()
            .map(DtmRequest::id)
            .toList();
  }

  private static String id(int step) {
    String number = Integer.toString(step + 1);
    return number.length() < 2 ? "0" + number : number;
  }

  private static Json input(@Nullable String payload) {
    return Json.of(TextNode.valueOf(Text.wellFormed(requireNonNullElse(payload, ""))).toString());
  }

  private static @Nullable Url url(String field, @Nullable String given) {
    if (given != null && given.startsWith("topic://")) {
      throw new RefusedException(
          ErrorCode.UNSUPPORTED,
          "Entente does not support DTM's topics; give a step for each subscriber");
    }
    return given == null || given.isEmpty() ? null : FieldChecks.url(field, given);
  }

  private static long millis(String field, int seconds) {
    if (seconds < 0 || seconds > YEAR_SECONDS) {
      throw FieldChecks.wrong(field, "must be from 0 to " + YEAR_SECONDS + " seconds");
    }
    return seconds * 1000L;
  }

  private Map<String, String> headers() {
    Map<String, String> headers = new LinkedHashMap<>();
    requireNonNullElse(branchHeaders, Map.<String, String>of())
        .forEach(
            (name, given) -> {
              String value = requireNonNullElse(given, "");
              if (!HEADER_NAME.matcher(name).matches()
                  || !value.chars().allMatch(c -> c >= ' ' && c < 127)) {
                throw FieldChecks.wrong(
                    "branch_headers",
                    "cannot set "
                        + Text.quote(name)
                        + ": its name is reserved or malformed, or its value is not printable"
                        + " ASCII");
              }
              headers.put(name, value);
            });
    if (headers.toString().length() > MAX_HEADER_BYTES) {
      throw FieldChecks.wrong("branch_headers", "is past " + MAX_HEADER_BYTES + " bytes");
    }
    return headers;
  }
}
