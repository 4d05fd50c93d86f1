package io.entente.simulation;

import io.entente.coordinator.internal.document.DocumentCodec;
import io.entente.coordinator.internal.features.revisions.DocumentEdit;
import io.entente.coordinator.internal.features.rules.RuleBook;
import io.entente.coordinator.internal.transaction.state.Fact;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.plan.ResourceKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Operators who change the rules at random, and callers who make plain calls under them. */
final class RulesWorkload {
  private static final int SHORT_OF_DISK_EVERY = 4;
  private static final List<String> LIMITS =
      List.of(
          "",
          "{'perSecond': 15, 'maxWait': '150ms'}",
          "{'concurrent': 12}, {'resource': 'north.*', 'concurrent': 4, 'maxWait': '150ms'}");
  private static final List<String> RESOURCES =
      List.of(
          "'balance': 'least-in-flight', 'calls': {'retries': 2}",
          "'canary': {'version': 'v2', 'percent': 50}, 'calls': {'hedgeAfter': '5ms'}",
          "'balance': 'weighted', 'retry': {'initial': '10ms', 'maxElapsed': '700ms'}",
          "'breaker': {'window': 4, 'cutOffFor': '300ms'}, 'isolation': {'window': 2, 'cutOffFor':"
              + " '200ms'}");
  private static final List<String> INSTANCES =
      List.of(
          "",
          "",
          "{'instance': 'one', 'state': 'draining'}",
          "{'application': 'south', 'state': 'blocked'}");

  private final SimulatedWorld world;
  private final SimulatedNode node;
  private final SimulatedDisk disk;
  private final DocumentCodec documents = new DocumentCodec();
  private final List<SimulatedDatabase> databases;
  private long known;
  private int calls;
  private int edits;

  RulesWorkload(
      SimulatedWorld world,
      SimulatedNode node,
      SimulatedDisk disk,
      List<SimulatedDatabase> databases) {
    this.world = world;
    this.node = node;
    this.disk = disk;
    this.databases = databases;
  }

  /** Once the faults have stopped, it takes every rule away. */
  void start() {
    world.every(
        2000,
        () ->
            revise(
                world.isCalm()
                    ? "{}"
                    : "{'limits': [%s], 'resources': {'*': {%s}}, 'instances': [%s]}"
                        .formatted(
                            world.pick(LIMITS), world.pick(RESOURCES), world.pick(INSTANCES))));
    world.every(200, this::call);
  }

  private void revise(String rules) {
    Json content = Json.of(rules.replace('\'', '"'));
    Long basedOn = world.isCalm() ? null : known;
    DocumentEdit edit =
        new DocumentEdit(
            Fact.Revision.RULES,
            content,
            basedOn,
            "operator",
            "",
            null,
            RuleBook.read(documents, content));
    if (!world.isCalm() && ++edits % SHORT_OF_DISK_EVERY == 0) {
      world.carry(
          () -> node.shortOfDisk(() -> node.tell(loop -> loop.revise(edit, this::refused))));
    } else {
      world.carry(() -> node.tell(loop -> loop.revise(edit, result -> revised(edit, result))));
    }
  }

  private void refused(DocumentEdit.Result result) {
    if (result.changed()) {
      throw new InvariantViolation("", "an edit was taken while the disk was nearly full");
    }
    known = result.version();
  }

  private void revised(DocumentEdit edit, DocumentEdit.Result result) {
    world.note("", () -> "the rules " + edit.content() + ": " + result);
    Fact.Revision stored = Fact.Revision.find(disk, edit.subject(), result.version());
    if (result.refusal() != null) {
      world.count(RareEvent.STALE_EDIT);
    } else if (stored == null || !stored.content().equals(edit.content())) {
      throw new InvariantViolation(
          "", "truthful answers: the rules that an operator hears of are not durable");
    } else if (result.changed()) {
      if (edit.isStale(result.version() - 1)) {
        throw new InvariantViolation("", "a stale edit has replaced the rules");
      }
      world.count(RareEvent.RULES_CHANGED);
    }
    known = result.version();
  }

  private void call() {
    if (world.isCalm()) {
      return;
    }
    Message.PlainCall call =
        new Message.PlainCall(
            SimulatedService.resource(world.pick(databases), ResourceKind.SERVICE),
            Json.of("" + ++calls),
            Map.of(),
            0,
            null);
    List<Response> responses = new ArrayList<>();
    node.tell(
        loop ->
            loop.call(
                call,
                Principal.ANYONE,
                response -> {
                  responses.add(response);
                  if (responses.size() > 1
                      || (response instanceof Response.Called called
                          && !called.result().equals(call.input()))) {
                    throw new InvariantViolation(
                        "", "truthful answers: plain call " + call.input() + " hears " + responses);
                  } else if (response instanceof Response.Refusal refusal
                      && refusal.code() == ErrorCode.CALL_FAILED) {
                    world.count(RareEvent.PLAIN_CALL_FAILED);
                  }
                }));
  }
}
