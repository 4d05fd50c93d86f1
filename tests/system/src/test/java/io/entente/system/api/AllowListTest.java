package io.entente.system.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.rigs.ApiTestClient;
import io.entente.rigs.LossyRelay;
import io.entente.rigs.TestParticipant;
import io.entente.testkit.TestCoordinator;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Every address here is a server of the test's own. */
class AllowListTest {
  /** 127.0.0.1 to a resolver, and a name like any other to the allow-list. */
  private static final String NAME = "2130706433";

  private static final String PLAN =
      "{'xid': '%s', 'mode': 'saga', 'retry': {'kind': 'never'}, 'branches': [{'name': 'a', 'urls':"
          + " {'action': '%s'}}]}";

  @AutoClose private final TestParticipant participant = new TestParticipant();

  @Test
  void onlyWholeSegmentsUnderAPrefixAreCalled() {
    String base = "http://" + NAME + ":" + participant.port();
    try (TestCoordinator coordinator = TestCoordinator.start(Map.of("allow-url", base + "/pay"))) {
      ApiTestClient api = new ApiTestClient(coordinator.httpAddress());
      for (String url :
          List.of(
              base + "/payroll",
              base + "/",
              base.replace("http", "https") + "/pay",
              "http://localhost@" + NAME + ":" + participant.port())) {
        assertThat(api.post("/v1/transactions", PLAN, "x", url).detail(403)).contains("allow-url");
      }
      for (String path :
          List.of("/pay/../admin", "/pay/%2E%2e/admin", "/pay/..%2fadmin", "/pay/..;/admin")) {
        api.post("/v1/transactions", PLAN, "x", base + path).json(400);
      }
      api.post("/v1/transactions?wait=1m", PLAN, "x", base + "/pay/charge").json(200);
      assertThat(participant.paths()).containsExactly("/pay/charge");
    }
  }

  @Test
  void aBranchCannotCallTheCoordinatorByAnyNameOrThroughAProxy() throws IOException {
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    try (TestCoordinator coordinator =
            TestCoordinator.start(
                Map.of("http-port", "" + port, "allow-url", "http://" + NAME + ":" + port));
        LossyRelay proxy = new LossyRelay("127.0.0.1:" + port)) {
      ApiTestClient api = new ApiTestClient(coordinator.httpAddress());
      api.post("/v1/transactions", "{'xid': 'victim', 'mode': 'tcc', 'open': true}").json(202);
      String route = "/v1/transactions/victim/rollback";
      for (String own :
          List.of(
              "127.0.0.1:" + port,
              "LOCALHOST:" + port,
              "[::ffff:127.0.0.1]:" + port,
              coordinator.address())) {
        assertThat(api.post("/v1/transactions", PLAN, "x", "http://" + own + route).detail(403))
            .contains("own port");
      }
      assertThat(
              api.post("/v1/transactions?wait=1m", PLAN, "x", "http://" + NAME + ":" + port + route)
                  .at(200, "/reason/detail"))
          .contains("own port");
      assertThat(
              api.post("/v1/transactions?wait=1m", PLAN, "y", "http://" + proxy.address() + route)
                  .at(200, "/reason/detail"))
          .contains("may not call a coordinator");
      assertThat(api.get("/v1/transactions/victim").at(200, "/status")).isEqualTo("ACTIVE");
    }
  }
}
