package io.entente.system.cluster;

import static io.entente.system.cluster.NetworkHosts.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CommandRun;
import io.entente.rigs.StockResource;
import io.entente.sdk.Entente;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * An operator who follows docs/operate/cluster.md and docs/operate/runbook.md from end to end,
 * while orders keep coming. {@link ProceduresTest} runs it.
 */
final class Procedures {
  static final String DONE = "Every procedure has worked.";

  private final long startedAt = System.nanoTime();
  private final StockResource stock = new StockResource();
  private final NetworkHosts hosts;

  /** The orders that came too late for the backup that was restored. */
  private final Set<String> afterTheBackup = new HashSet<>();

  private Entente caller;
  private Entente warehouse;
  private OrderLoad shoppers;

  private interface Procedure {
    void follow() throws Exception;
  }

  private Procedures(NetworkHosts hosts) {
    this.hosts = hosts;
  }

  public static void main(String[] arguments) throws IOException {
    NetworkHosts hosts = new NetworkHosts(Path.of(arguments[0]));
    try {
      new Procedures(hosts).followAll();
      System.out.println(DONE);
    } catch (Exception | AssertionError e) {
      e.printStackTrace(System.out);
      hosts.printLogs();
    } finally {
      Runtime.getRuntime().halt(0);
    }
  }

  private void followAll() throws Exception {
    step("start in any order", this::startInAnyOrder);
    step("transfer", this::transfer);
    step("a frozen leader", this::freezeTheLeader);
    step("a leader that is cut off", this::cutOffTheLeader);
    step("restart one by one", this::restartOneByOne);
    step("replace a node at its address", this::replaceAtTheSameAddress);
    step("replace a node at a new address", this::replaceAtANewAddress);
    step("add and remove", this::addAndRemove);
    step("acts", new RunbookActs(hosts)::followAll);
    step("backup and restore", this::backUpAndRestore);
    step("from a single node", this::growFromASingleNode);
    step("a majority is gone for good", this::loseTheMajority);
    step("init, and rebind a store", this::foundAnotherClusterAndRebind);
  }

  private void step(String name, Procedure procedure) throws Exception {
    say(name);
    procedure.follow();
    shoppers.awaitProgress();
  }

  private void say(String text) {
    System.out.printf(
        "%3d s  %s%n", Duration.ofNanos(System.nanoTime() - startedAt).toSeconds(), text);
  }

  private void startInAnyOrder() throws IOException {
    hosts.startEmpty("c", "a");
    assertThat(hosts.readiness("c")).isEqualTo(503);
    hosts.startEmpty("b");
    hosts.awaitWhole();
    caller =
        Entente.builder(NetworkHosts.sdkAddresses(), "shop")
            .patience(Duration.ofMinutes(1))
            .connect();
    warehouse = stock.servedBy(Entente.connect(NetworkHosts.sdkAddresses(), "warehouse"));
    shoppers = new OrderLoad(caller);
  }

  /** A lost packet can make a transfer run out of time. The operator then asks again. */
  private void transfer() {
    String next = hosts.except(hosts.awaitWhole()).get(0);
    soon()
        .untilAsserted(
            () -> {
              hosts.entente("cluster", "transfer", next).ok();
              assertThat(hosts.awaitWhole()).isEqualTo(next);
            });
  }

  /** A lost packet or a busy machine lengthens a pause, so the shortest of a few is judged. */
  private void freezeTheLeader() throws IOException {
    Duration limit = Duration.ofSeconds(2);
    List<Duration> pauses = new ArrayList<>();
    while (pauses.size() < 8 && pauses.stream().allMatch(pause -> pause.compareTo(limit) > 0)) {
      String leader = hosts.awaitWhole();
      shoppers.awaitProgress();
      hosts.process(leader).freeze();
      long frozenAt = System.nanoTime();
      soon().ignoreExceptions().until(() -> caller.outcome("order-1").isPresent());
      pauses.add(Duration.ofNanos(System.nanoTime() - frozenAt));
      shoppers.awaitProgress();
      hosts.process(leader).thaw();
    }
    say("the SDK paused for " + pauses);
    assertThat(pauses).anyMatch(pause -> pause.compareTo(limit) <= 0);
  }

  private void cutOffTheLeader() throws IOException {
    String leader = hosts.awaitWhole();
    hosts.plug(leader, false);
    shoppers.awaitProgress();
    assertThat(
            hosts
                .entente("tx", "list", "--data", hosts.data(leader).toString(), "--limit", "1000")
                .ok())
        .contains("order-1 ");
    hosts.plug(leader, true);
    hosts.awaitWhole();
  }

  private void restartOneByOne() throws IOException {
    shoppers.failures.clear();
    for (String id : hosts.listed.keySet()) {
      hosts.stop(id);
      hosts.start(id);
      hosts.awaitWhole();
    }
    assertThat(shoppers.failures).isEmpty();
  }

  private void replaceAtTheSameAddress() throws IOException {
    String leader = hosts.awaitWhole();
    hosts.kill(leader);
    hosts.startEmpty(leader);
    hosts.awaitWhole();
  }

  private void replaceAtANewAddress() throws IOException {
    hosts.kill("c");
    change("remove", "c");
    hosts.listed.put("c", 4);
    change("add", hosts.entry("c"));
    hosts.startEmpty("c");
    hosts.awaitWhole();
  }

  private void addAndRemove() throws IOException {
    hosts.listed.put("d", 3);
    change("add", hosts.entry("d"));
    hosts.startEmpty("d");
    hosts.awaitWhole();
    change("remove", "b");
    hosts.kill("b"); // It may have stopped by itself.
    hosts.listed.remove("b");
    hosts.awaitWhole();
  }

  /** An election can leave a change unconfirmed. The operator then looks, and asks again. */
  private void change(String verb, String node) {
    String id = node.split("=")[0];
    soon()
        .untilAsserted(
            () -> {
              CommandRun change = hosts.entente("cluster", verb, node);
              List<String> ids =
                  hosts
                      .entente("cluster", "status", "--json")
                      .json()
                      .get("nodes")
                      .findValuesAsText("id");
              assertThat(ids.contains(id)).as(change.toString()).isEqualTo(verb.equals("add"));
            });
  }

  private void backUpAndRestore() throws Exception {
    String follower = hosts.except(hosts.awaitWhole()).get(0);
    open("to-commit");
    open("to-roll-back");
    String backup = hosts.newDirectory().resolve("backup").toString();
    Set<String> before = shoppers.statuses().keySet();
    soon().untilAsserted(() -> hosts.through(follower, "backup", backup).ok());
    // The orders since the backup finish first, or they would have to be settled by hand.
    audit();
    afterTheBackup.addAll(shoppers.statuses().keySet());
    afterTheBackup.removeAll(before);
    hosts.kill("a", "c", "d");
    restore(backup, "a");
    assertThat(held()).contains("to-commit", "to-roll-back");
    hosts.entente("tx", "commit", "to-commit").ok();
    hosts.entente("tx", "rollback", "to-roll-back").ok();
    held().forEach(xid -> hosts.entente("tx", "retry", xid).ok());
    soon()
        .untilAsserted(
            () ->
                assertThat(logged())
                    .containsEntry("to-commit", "COMMITTED")
                    .containsEntry("to-roll-back", "ROLLED_BACK"));
    shoppers.resume();
  }

  private void open(String xid) {
    String plan = "{'xid': '%s', 'mode': 'tcc', 'open': true, 'timeout': '1h'}";
    ApiTestClient api = new ApiTestClient(hosts.http("a"));
    soon().untilAsserted(() -> api.post("/v1/transactions", plan, xid).json(202));
  }

  private List<String> held() {
    return hosts.entente("tx", "list", "--held", "--json").json().findValuesAsText("xid");
  }

  private void restore(String from, String id) throws IOException {
    Path data = hosts.newDirectory();
    hosts.entente("restore", from, "--data", data.toString()).ok();
    hosts.startAlone(id, data);
  }

  private void growFromASingleNode() throws IOException {
    hosts.stop("a");
    hosts.start("a");
    hosts.startEmpty("c", "d");
    hosts.awaitWhole();
  }

  private void loseTheMajority() throws Exception {
    // The survivor has everything, so that the audit can ask for everything.
    audit();
    hosts.kill("a", "d");
    shoppers.resume();
    soon().until(() -> hosts.readiness("c") == 503);
    assertThat(hosts.through("c", "cluster", "status").exit()).isEqualTo(1);
    hosts.stop("c");
    restore(hosts.data("c").toString(), "c");
  }

  private void foundAnotherClusterAndRebind() throws Exception {
    audit();
    warehouse.close();
    hosts.kill("c");
    hosts.startEmpty("a", "c");
    // Node d never comes.
    soon().during(Duration.ofSeconds(2)).until(() -> hosts.readiness("a") == 503);
    hosts.through("a", "cluster", "init", "--yes").ok();
    soon().until(() -> hosts.readiness("a") == 200 && hosts.readiness("c") == 200);

    String refusal =
        catchThrowable(
                () -> stock.servedBy(Entente.connect(NetworkHosts.sdkAddresses(), "warehouse")))
            .getMessage();
    assertThat(refusal).contains("belongs to coordinator");
    try (Connection connection = stock.database.getConnection()) {
      connection.createStatement().execute(refusal.substring(refusal.indexOf("UPDATE ")));
    }
    stock.servedBy(Entente.connect(NetworkHosts.sdkAddresses(), "warehouse"));
    shoppers.resume();
  }

  /**
   * Pauses the load, and compares the effects, the log and the nodes with what callers were told.
   */
  private void audit() throws InterruptedException {
    shoppers.pause();
    Map<String, String> told = shoppers.statuses();
    told.keySet().removeAll(afterTheBackup);
    soon()
        .untilAsserted(
            () -> {
              shoppers.auditEffects(stock);
              assertThat(logged().entrySet()).containsAll(told.entrySet());
              hosts.entente("log", "verify").ok();
            });
    hosts.awaitSameState();
  }

  private Map<String, String> logged() {
    Map<String, String> statuses = new HashMap<>();
    for (String page :
        hosts.entente("tx", "list", "--limit", "100000", "--json").ok().lines().toList()) {
      for (JsonNode transaction : ApiTestClient.parse(page).findParents("xid")) {
        statuses.put(transaction.get("xid").asText(), transaction.get("status").asText());
      }
    }
    return statuses;
  }
}
