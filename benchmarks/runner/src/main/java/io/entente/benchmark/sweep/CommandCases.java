package io.entente.benchmark.sweep;

import static io.entente.benchmark.sweep.Checks.expect;

import io.entente.benchmark.harness.NoOpHandlers;
import io.entente.examples.processes.ChildProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The {@code entente} command, from the start of its process to its end. */
final class CommandCases {
  private final Fixture fixture;
  private final StoredData data;

  CommandCases(Fixture fixture, StoredData data) {
    this.fixture = fixture;
    this.data = data;
  }

  List<Case> all() {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Case.Baseline start =
        new Case.Baseline("java -version", n -> () -> ChildProcess.run(java, "-version"));
    return List.of(
        Case.command("CLI tx submit", 10, "branches", start, n -> () -> submit(n)),
        Case.command("CLI tx show", 10, "branches", start, this::show),
        Case.command("CLI tx list", 10, "transactions", start, this::list),
        Case.command("CLI config apply", 50, "keys", start, n -> () -> applyConfig(n)));
  }

  /** Fails unless the command succeeds. */
  private String run(String... arguments) throws IOException {
    return fixture.server.coordinator.command(arguments);
  }

  private String file(Object document) throws IOException {
    Path file = fixture.folder.resolve("document.json");
    fixture.api.json().writeValue(file.toFile(), document);
    return file.toString();
  }

  private void submit(int branches) throws IOException {
    long before = fixture.server.handlers.effects();
    run("tx", "submit", file(Inputs.plan("tcc", Inputs.branches(branches, NoOpHandlers.FIRST))));
    expect((long) branches, fixture.server.handlers.effects() - before);
  }

  private Case.Operation show(int branches) throws IOException {
    String xid = data.transaction(branches);
    return () -> expect(true, run("tx", "show", xid).contains("n" + (branches - 1) + " "));
  }

  private Case.Operation list(int count) {
    String[] command = {
      "tx", "list", "--limit", Integer.toString(count), "--until", data.afterNew(count).toString()
    };
    return () -> expect(true, run(command).lines().count() > count);
  }

  private void applyConfig(int keys) throws IOException {
    Map<String, Object> config = Inputs.newConfig(keys);
    run("config", "apply", "applied-" + keys, file(config));
    expect(
        fixture.api.json().valueToTree(config.get("values")),
        fixture.api.get("/v1/config/applied-" + keys).path("values"));
  }
}
