package io.entente.system.cluster;

import static io.entente.system.cluster.NetworkHosts.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.entente.jdbc.JdbcBarrier;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.StockResource;
import io.entente.sdk.Entente;
import io.entente.sdk.Resource;
import java.sql.Connection;
import java.sql.SQLException;

/** The part of {@link Procedures} that mends stuck transactions, on a resource of their own. */
final class RunbookActs {
  private static final Resource<StockResource.Item, StockResource.Hold> DEPOT =
      Resource.of("depot.reserve", StockResource.Item.class, StockResource.Hold.class);
  private static final String BRANCH =
      "{'name': 'a', 'resource': 'depot.reserve', 'input': {'name': 'book', 'count': 2}%s}";

  private final StockResource depot = new StockResource();
  private final NetworkHosts hosts;
  private final ApiTestClient api;

  RunbookActs(NetworkHosts hosts) {
    this.hosts = hosts;
    api = new ApiTestClient(hosts.http("a"));
  }

  void followAll() throws SQLException {
    try (depot;
        Entente service = Entente.connect(NetworkHosts.sdkAddresses(), "depot")) {
      service.serve(DEPOT, depot, JdbcBarrier.of(depot.database, StockResource.H2_FILE));
      findTheCauseAndRetry();
      doTheWorkByHand();
      rollBackWithALostBarrierRow();
      assertThat(depot.effects())
          .containsExactly("parked/a try", "parked/a confirm", "by-hand/a try", "lost/a try");
    }
  }

  private void findTheCauseAndRetry() {
    depot.failIn("confirm", "disk on fire");
    submit("parked", ", 'retry': {'kind': 'never'}");
    // A change of leader can use up the only attempt, so this waits for no particular error.
    awaitOutput("CONFIRMING (parked)", "tx", "show", "parked");
    awaitOutput("parked", "tx", "list", "--stuck");
    awaitOutput("parked", "tx", "list", "--open");
    awaitOutput("depot.reserve", "participants");
    depot.mend();
    awaitOutput(
        "parked  (dry run)", "tx", "retry", "--stuck", "--resource", "depot.reserve", "--dry-run");
    act("parked", "COMMITTED", "tx", "retry", "--stuck", "--resource", "depot.reserve");
  }

  private void doTheWorkByHand() {
    depot.failIn("confirm", "disk on fire");
    submit("by-hand", "");
    awaitOutput("disk on fire", "tx", "show", "by-hand");
    parkAndResolve("by-hand", "COMMITTED");
  }

  private void rollBackWithALostBarrierRow() throws SQLException {
    post("/v1/transactions", "{'xid': 'lost', 'mode': 'tcc', 'open': true, 'timeout': '1h'}", 202);
    post("/v1/transactions/lost/branches", BRANCH.formatted(""), 200);
    try (Connection connection = depot.database.getConnection()) {
      connection.createStatement().execute("DELETE FROM entente_barrier");
    }
    act("lost", "lost its row", "tx", "rollback", "lost");
    parkAndResolve("lost", "ROLLED_BACK");
  }

  private void parkAndResolve(String xid, String status) {
    act(xid, "(parked)", "tx", "park", xid, "a");
    act(xid, status, "tx", "resolve", xid, "a", "--note", "ticket 12", "--by", "night shift");
    // A follower that forwards the act puts its own address before the operator's.
    soon()
        .untilAsserted(
            () ->
                assertThat(hosts.entente("tx", "show", xid).ok())
                    .containsPattern("by night shift at (\\S+ for )?10\\.77\\.0\\.100: ticket 12"));
  }

  private void submit(String xid, String moreFields) {
    post(
        "/v1/transactions?wait=0",
        "{'xid': '%s', 'mode': 'tcc', 'branches': [%s]}"
            .formatted(xid, BRANCH.formatted(moreFields)),
        202);
  }

  private void post(String target, String body, int status) {
    soon().untilAsserted(() -> api.post(target, body).json(status));
  }

  /** An election can leave an act unconfirmed. The operator then looks, and acts again. */
  private void act(String xid, String shown, String... arguments) {
    soon()
        .until(
            () ->
                hosts.entente(arguments).exit() == 0
                    || hosts.entente("tx", "show", xid).out().contains(shown));
    awaitOutput(shown, "tx", "show", xid);
  }

  private void awaitOutput(String text, String... arguments) {
    soon().untilAsserted(() -> assertThat(hosts.entente(arguments).ok()).contains(text));
  }
}
