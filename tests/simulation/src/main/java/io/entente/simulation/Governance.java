package io.entente.simulation;

import io.entente.coordinator.internal.document.Documents;
import io.entente.coordinator.internal.engine.Fact;
import io.entente.coordinator.internal.engine.Principal;
import io.entente.coordinator.internal.govern.Edit;
import io.entente.coordinator.internal.rules.RuleBook;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.Kind;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Response;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Operators who change the rules at random, and callers who make plain calls under them. */
final class Governance {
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
          "'breaker': {'window': 4, 'cutOffFor': '300ms'}, 'isolation': {'window': 2, 'cutOffFor': '200ms'}");
  private static final List<String> INSTANCES =
      List.of(
          "",
          "",
          "{'instance': 'one', 'state': 'draining'}",
          "{'application': 'south', 'state': 'blocked'}");

  private final World world;
  private final Node node;
  private final Disk disk;
  private final Documents documents = new Documents();
  private final List<Database> databases;
  private long known;
  private int calls;
  private int edits;

  Governance(World world, Node node, Disk disk, List<Database> databases) {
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
    Edit edit =
        new Edit(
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

  private void refused(Edit.Result result) {
    if (result.changed()) {
      throw new Violation("", "an edit was taken while the disk was nearly full");
    }
    known = result.version();
  }

  private void revised(Edit edit, Edit.Result result) {
    world.note("", () -> "the rules " + edit.content() + ": " + result);
    Fact.Revision stored = Fact.Revision.find(disk, edit.subject(), result.version());
    if (result.refusal() != null) {
      world.count(Rare.STALE_EDIT);
    } else if (stored == null || !stored.content().equals(edit.content())) {
      throw new Violation(
          "", "truthful answers: the rules that an operator hears of are not durable");
    } else if (result.changed()) {
      if (edit.isStale(result.version() - 1)) {
        throw new Violation("", "a stale edit has replaced the rules");
      }
      world.count(Rare.RULES_CHANGED);
    }
    known = result.version();
  }

  private void call() {
    if (world.isCalm()) {
      return;
    }
    Message.PlainCall call =
        new Message.PlainCall(
            Service.resource(world.pick(databases), Kind.SERVICE),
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
                    throw new Violation(
                        "", "truthful answers: plain call " + call.input() + " hears " + responses);
                  } else if (response instanceof Response.Refusal refusal
                      && refusal.code() == ErrorCode.CALL_FAILED) {
                    world.count(Rare.PLAIN_CALL_FAILED);
                  }
                }));
  }
}
