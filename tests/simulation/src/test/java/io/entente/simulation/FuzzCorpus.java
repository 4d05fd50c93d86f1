package io.entente.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.entente.coordinator.internal.api.http.routes.PlanTarget;
import io.entente.coordinator.internal.storage.journal.RecordTarget;
import io.entente.coordinator.internal.transaction.state.BranchKind;
import io.entente.coordinator.internal.transaction.state.Event;
import io.entente.coordinator.internal.transaction.state.OperatorAct;
import io.entente.protocol.Reason;
import io.entente.protocol.RetryPolicy;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.plan.BranchPlan;
import io.entente.protocol.internal.plan.Mode;
import io.entente.protocol.internal.plan.Phase;
import io.entente.protocol.internal.plan.Plan;
import io.entente.protocol.internal.plan.ResourceKind;
import io.entente.protocol.internal.plan.SequenceKind;
import io.entente.protocol.internal.wire.MessageTags;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The inputs that fuzzing starts from: valid ones, for each target. */
public final class FuzzCorpus {
  private static final String PLAN =
      """
      {"xid": "x", "mode": "saga", "timeout": "30s", "labels": {"k": "v"}, "numbers": [], "open": false,
       "retry": {"kind": "exponential", "initial": "1ms", "multiplier": 2, "max": "1s", "jitter": 0.2, "maxAttempts": 3, "maxElapsed": "PT1M"},
       "branches": [{"name": "a", "input": {"n": [1.50, "s"]}, "callTimeout": "1s", "urls": {"action": "http://u:p@localhost:1/a?k=v", "compensate": "https://[::1]/b"}},
        {"name": "b", "resource": "r", "after": ["a"], "pivot": true}, {"name": "c", "resource": "r", "callback": "rollback"}]}\
      """;
  private static final String MESSAGE =
      """
      {"xid": "m", "mode": "message", "open": true, "check": "http://localhost/c", "delay": "1s", "branches": [{"name": "a", "urls": {"action": "http://localhost"}}]}\
      """;
  private static final String DTM =
      """
      {"gid": "g", "trans_type": "%s", "steps": [{"action": "http://localhost/a", "compensate": ""}, {"action": ""}], "payloads": ["{}", ""],
       "custom_data": "{\\"concurrent\\":true,\\"orders\\":{\\"1\\":[0]},\\"delay\\":1}", "query_prepared": "http://localhost/q", "branch_id": "01", "data": "d",
       "confirm": "http://localhost/c", "cancel": "", "branch_headers": {"K": "v"}, "timeout_to_fail": 5, "retry_interval": 1, "retry_limit": 1,
       "request_timeout": 1, "wait_result": false, "concurrent": false, "rollback_reason": "r"}\
      """;

  private FuzzCorpus() {}

  /** Writes a target's inputs into the folder of its name. */
  public static void main(String[] args) throws IOException {
    List<byte[]> inputs = of(args[0]);
    for (int i = 0; i < inputs.size(); i++) {
      Files.write(Files.createDirectories(Path.of(args[0])).resolve("seed-" + i), inputs.get(i));
    }
  }

  static List<byte[]> of(String target) throws IOException {
    Plan saga = PlanTarget.read(PLAN.getBytes(UTF_8));
    Plan open =
        new Plan(
            "o", Mode.TCC, true, 0, Map.of(), List.of(), null, null, 0, null, null, List.of("s"));
    BranchPlan branch = BranchPlan.of("a", "r", Json.NULL, List.of());
    Message hello = new Message.Hello(1, 1, "app", "one", null);
    Message offer =
        new Message.Announce("r", "store", ResourceKind.STEP, RetryPolicy.standard(), 4);
    return switch (target) {
      case "plans" -> List.of(PLAN.getBytes(UTF_8), MESSAGE.getBytes(UTF_8));
      case "dtm" ->
          Stream.of("saga", "tcc", "msg").map(type -> DTM.formatted(type).getBytes(UTF_8)).toList();
      case "frames" ->
          List.of(
              frames(
                  hello,
                  offer,
                  new Request.Submit(saga, null, 5),
                  new Message.Ping(),
                  new Message.Ping(),
                  Answer.done(Json.NULL),
                  new Request.Await("x", 0, 5),
                  new Message.Leave()),
              frames(
                  hello,
                  new Request.Submit(PlanTarget.read(MESSAGE.getBytes(UTF_8)), null, 0),
                  new Request.Report("m", 0, BranchPlan.SENDER, Answer.rejected("no")),
                  new Request.Rollback("m", 0, "no", true, 1)),
              frames(
                  hello,
                  offer,
                  new Request.DefineSequence("s", SequenceKind.GAPLESS, 1L),
                  new Request.AddBranch("o", 0, open, branch.runByCaller(), "store", 0),
                  new Request.Report("o", 0, "a", Answer.done(Json.of("1"))),
                  new Request.Commit("o", 0, 1),
                  new Request.Draw("s", "k", 1),
                  new Request.LeaseWorker(-1, 0),
                  new Request.CheckUnused(List.of("x", "y")),
                  new Request.GetWatermark()),
              frames(
                  new Message.Hello(1, 1, "app", "one", null, "v2"),
                  new Message.Announce("s", "none", ResourceKind.SERVICE, null, 4, 1),
                  new Message.PlainCall("s", Json.of("1"), Map.of("k", "v"), 5, null),
                  new Message.PlainCall("s", Json.NULL, Map.of(), 0, null),
                  Answer.done(Json.NULL),
                  new Request.AwaitConfig("app", 0, 5)),
              frames(
                  hello,
                  new Message.Announce("r", "store", ResourceKind.UNDO, null, 4),
                  new Request.Lock(
                      "o", 0, open, "r", "store", List.of("t(1)", "t(2)"), 5, false, null),
                  new Request.AddBranch("o", 0, null, branch.runByCaller(), "store", 0),
                  new Request.Rollback("o", 0, "no", false, 1),
                  new Answer(Answer.Verdict.CONFLICT, Json.of("{}"), "changed", 0)));
      default -> records(saga, branch);
    };
  }

  private static List<byte[]> records(Plan saga, BranchPlan branch) {
    return Stream.of(
            new Event.Began(1, saga, 2, "owner"),
            new Event.BranchAdded(1, branch, BranchKind.UNDO, "store"),
            new Event.Locked(1, "store", List.of("t(1)")),
            new Event.Conflicted(1, "a", Json.NULL),
            new Event.Done(1, "a", Phase.TRY, 1, Json.NULL),
            new Event.CommitDecided(1, Map.of("s", 1L)),
            new Event.RollbackDecided(
                1, new Reason(Reason.Code.FAILED, "a", "no"), List.of("a"), Map.of("a", "store")),
            new Event.Acted(1, OperatorAct.Type.PARK, "a", "by", "note"))
        .map(RecordTarget::encode)
        .toList();
  }

  private static byte[] frames(Message... messages) throws IOException {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    for (int i = 0; i < messages.length; i++) {
      ByteArrayOutputStream body = new ByteArrayOutputStream();
      MessageTags.codec().write(messages[i], body);
      all.writeBytes(
          ByteBuffer.allocate(12)
              .putInt(body.size())
              .putLong(messages[i] instanceof Answer ? -2 : i)
              .array());
      body.writeTo(all);
    }
    return all.toByteArray();
  }
}
