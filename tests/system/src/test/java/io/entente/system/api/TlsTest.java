package io.entente.system.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.entente.examples.processes.ChildProcess;
import io.entente.protocol.internal.Pem;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CommandRun;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.InProcessCluster;
import io.entente.rigs.StockResource;
import io.entente.rigs.TestParticipant;
import io.entente.sdk.Entente;
import io.entente.sdk.EntenteBuilder;
import io.entente.testkit.TestCoordinator;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class TlsTest {
  private Path folder;

  /** The server's certificate is for localhost, and not for 127.0.0.1. */
  @BeforeAll
  void makeCertificates(@TempDir Path made) throws Exception {
    folder = made;
    Map<String, String> starts =
        Map.of(
            "server", "-1d", "client", "-1d", "ending", "-85d", "expired", "-91d", "early", "+1d");
    for (String name : starts.keySet()) {
      Path store = folder.resolve(name + ".p12");
      List<String> command =
          List.of(
              Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
              "-J-XX:TieredStopAtLevel=1",
              "-genkeypair",
              "-startdate",
              starts.get(name),
              "-validity",
              "90",
              "-keyalg",
              "EC",
              "-alias",
              name,
              "-dname",
              "CN=" + name,
              "-ext",
              "san=dns:localhost",
              "-keystore",
              store.toString(),
              "-storepass",
              "secret");
      assertThat(new ChildProcess(command, Map.of(), folder.resolve("keytool.log")).awaitExit())
          .isZero();
      KeyStore keys = KeyStore.getInstance(store.toFile(), "secret".toCharArray());
      write(name + ".crt", "CERTIFICATE", keys.getCertificate(name).getEncoded());
      write(name + ".key", "PRIVATE KEY", keys.getKey(name, "secret".toCharArray()).getEncoded());
    }
  }

  private void write(String name, String label, byte[] bytes) throws IOException {
    Files.writeString(
        folder.resolve(name),
        "\ufeff-----BEGIN "
            + label
            + "-----\r\n"
            + Base64.getMimeEncoder().encodeToString(bytes)
            + "\r\n-----END "
            + label
            + "-----\r\n");
  }

  private Path file(String name) {
    return folder.resolve(name);
  }

  private TestCoordinator start(String key) {
    return TestCoordinator.start(
        Map.of(
            "tls-cert",
            file("server.crt").toString(),
            "tls-key",
            file(key).toString(),
            "tls-client-ca",
            file("client.crt").toString()));
  }

  private static String attempt(EntenteBuilder builder) {
    try (Entente client = builder.patience(Duration.ofSeconds(2)).connect()) {
      return client.outcome("x").toString();
    }
  }

  @Test
  void theSdkNeedsTheRightNameTheRightIssuerAndItsOwnCertificate() {
    try (TestCoordinator coordinator = start("server.key");
        StockResource stock = new StockResource()) {
      String named = coordinator.address().replace("127.0.0.1", "localhost");
      try (Entente client =
          Entente.builder(named, "app")
              .tls(file("server.crt"), file("client.crt"), file("client.key"))
              .connect()) {
        StockResource.commit(stock.servedBy(client), "x");
      }
      for (EntenteBuilder wrong :
          List.of(
              Entente.builder(coordinator.address(), "app")
                  .tls(file("server.crt"), file("client.crt"), file("client.key")),
              Entente.builder(named, "app")
                  .tls(file("client.crt"), file("client.crt"), file("client.key")),
              Entente.builder(named, "app").tls(file("server.crt")),
              Entente.builder(named, "app"))) {
        assertThat(attempt(wrong)).contains("cannot reach the coordinator");
      }
    }
  }

  @Test
  void theHttpPortNeedsThemToo() {
    try (TestCoordinator coordinator = start("server.key")) {
      Map<String, String> environment =
          Map.of(
              "ENTENTE_SERVER",
              "https://localhost:" + coordinator.httpAddress().getPort(),
              "ENTENTE_CA",
              file("server.crt").toString());
      String[] list = {
        "tx",
        "list",
        "--cert",
        file("client.crt").toString(),
        "--cert-key",
        file("client.key").toString()
      };
      CommandRun.run(environment, list).ok();
      CommandRun.run(environment, "tx", "list").error(1);
      assertThat(
              CommandRun.run(Map.of("ENTENTE_SERVER", environment.get("ENTENTE_SERVER")), list)
                  .error(1))
          .contains("--ca");
      CommandRun.run(
              Map.of("ENTENTE_SERVER", "127.0.0.1:" + coordinator.httpAddress().getPort()),
              "tx",
              "list")
          .error(1);
    }
  }

  @Test
  void raftNeedsTheClustersCertificateAndFollowersForwardOverTls(@TempDir Path data) {
    try (InProcessCluster nodes = new InProcessCluster(data, "localhost")) {
      for (String use : List.of("tls", "cluster")) {
        nodes.settings.put(use + "-cert", file("server.crt").toString());
        nodes.settings.put(use + "-key", file("server.key").toString());
      }
      nodes.settings.put("cluster-ca", file("server.crt").toString());
      nodes.start("a", "b");
      // It trusts the others, so only their check of it keeps it out.
      nodes.settings.put("cluster-cert", file("client.crt").toString());
      nodes.settings.put("cluster-key", file("client.key").toString());
      nodes.start("c");
      nodes.entente("a", "cluster", "init", "--yes").ok();
      nodes.await("a", "b");
      nodes.entente("a", "tx", "list").ok();
      nodes.entente("b", "tx", "list").ok();
      assertThat(nodes.data("c").resolve("MEMBER")).doesNotExist();

      nodes.stop("c");
      nodes.settings.put("cluster-cert", file("server.crt").toString());
      nodes.settings.put("cluster-key", file("server.key").toString());
      nodes.start("c").await("a", "b", "c");
    }
  }

  @Test
  void aWrongKeyIsRefusedAtTheStart() {
    assertThatThrownBy(() -> start("client.key")).hasMessageContaining("is not the key of");
    assertThatThrownBy(() -> start("server.crt")).hasMessageContaining("PKCS #8");
  }

  @Test
  void anHttpsParticipantMustHaveTheRightName() {
    try (TestParticipant participant =
            new TestParticipant(Pem.context(null, file("server.crt"), file("server.key")));
        TestCoordinator coordinator =
            TestCoordinator.start(Map.of("call-ca", file("server.crt").toString()))) {
      String step =
          "'name': '%s', 'retry': {'kind': 'never'}, 'urls': {'action': 'https://%s:"
              + participant.port()
              + "/%1$s'}";
      JsonNode done =
          new ApiTestClient(coordinator.httpAddress())
              .run("saga", step.formatted("a", "localhost"), step.formatted("b", "127.0.0.1"));
      assertThat(done.at("/reason/detail").asText())
          .contains("cannot connect to https://127.0.0.1");
      assertThat(participant.paths()).containsExactly("/a");
    }
  }

  @Test
  void aBodyWithNoLengthEndsWithTlsThoughItsSocketStaysOpen() throws IOException {
    try (ServerSocket port = new ServerSocket(0, 5, InetAddress.getLoopbackAddress());
        TestCoordinator coordinator =
            TestCoordinator.start(Map.of("call-ca", file("server.crt").toString()))) {
      ApiTestClient api = new ApiTestClient(coordinator.httpAddress());
      api.post(
              "/v1/transactions?wait=0",
              "{'xid': 'x', 'mode': 'saga', 'branches': [{'name': 'a', 'urls': {'action':"
                  + " 'https://localhost:%d/a'}}]}",
              port.getLocalPort())
          .json(202);
      port.setSoTimeout(60_000);
      try (Socket socket = port.accept()) {
        Socket secure =
            Pem.context(null, file("server.crt"), file("server.key"))
                .getSocketFactory()
                .createSocket(socket, null, false);
        assertThat(secure.getInputStream().read()).isEqualTo('P');
        secure
            .getOutputStream()
            .write("HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n\r\n7".getBytes(UTF_8));
        secure.shutdownOutput();
        JsonNode done = api.get("/v1/transactions/x?wait=20s").json(200);
        assertThat(done.at("/branches/0/result").asInt()).isEqualTo(7);
      }
    }
  }

  @Test
  void aCertificateOutsideItsTimeIsRefusedAtTheStart() {
    Map.of("expired", "expired at", "early", "is not valid before")
        .forEach(
            (name, cause) ->
                assertThatThrownBy(
                        () ->
                            TestCoordinator.start(
                                Map.of(
                                    "tls-cert",
                                    file(name + ".crt").toString(),
                                    "tls-key",
                                    file(name + ".key").toString())))
                    .hasMessageContaining(name + ".crt " + cause));
  }

  private void install(String name, Path live) throws IOException {
    Files.write(live.resolve("tls.crt"), Files.readAllBytes(file(name + ".crt")));
    Files.write(live.resolve("tls.key"), Files.readAllBytes(file(name + ".key")));
  }

  private CommandRun trusting(String name, TestCoordinator server, String... command) {
    return CommandRun.run(
        Map.of(
            "ENTENTE_SERVER",
            "https://localhost:" + server.httpAddress().getPort(),
            "ENTENTE_CA",
            file(name + ".crt").toString()),
        command);
  }

  private void awaitAlert(String trusted, TestCoordinator server, String words) {
    CoordinatorRig.eventually()
        .pollInterval(Duration.ofMillis(200))
        .untilAsserted(
            () -> assertThat(trusting(trusted, server, "alerts", "--json").out()).contains(words));
  }

  @Test
  void bothPortsAndCallsTakeUpNewFilesAndKeepTheOldOverBrokenOnes(@TempDir Path live)
      throws IOException {
    install("ending", live);
    String certificate = live.resolve("tls.crt").toString();
    try (TestParticipant participant =
            new TestParticipant(Pem.context(null, file("server.crt"), file("server.key")));
        TestCoordinator server =
            TestCoordinator.start(
                Map.of(
                    "tls-cert",
                    certificate,
                    "tls-key",
                    live.resolve("tls.key").toString(),
                    "call-ca",
                    certificate))) {
      awaitAlert("ending", server, "expires at");
      Files.writeString(
          Path.of(certificate),
          Files.readString(file("ending.crt")) + "-----BEGIN CERTIFICATE-----\nMII");
      awaitAlert("ending", server, "is cut short");
      install("expired", live);
      awaitAlert("ending", server, "expired at");

      install("server", live);
      CoordinatorRig.eventually()
          .pollInterval(Duration.ofMillis(200))
          .untilAsserted(
              () ->
                  assertThat(trusting("server", server, "alerts", "--json").ok())
                      .doesNotContain("certificate"));
      assertThat(
              attempt(
                  Entente.builder(server.address().replace("127.0.0.1", "localhost"), "app")
                      .tls(file("server.crt"))))
          .doesNotContain("cannot reach");
      Path plan =
          Files.writeString(
              live.resolve("plan.json"),
              "{'xid': 'x', 'mode': 'saga', 'branches': [{'name': 'a', 'urls': {'action': 'https://localhost:%d/a'}}]}"
                  .formatted(participant.port())
                  .replace('\'', '"'));
      trusting("server", server, "tx", "submit", plan.toString()).ok();
      assertThat(participant.paths()).containsExactly("/a");
    }
  }

  @Test
  void raftAndForwardingTakeUpNewFiles(@TempDir Path live) throws IOException {
    install("server", live);
    try (InProcessCluster nodes = new InProcessCluster(live, "localhost")) {
      for (String use : List.of("tls", "cluster")) {
        nodes.settings.put(use + "-cert", live.resolve("tls.crt").toString());
        nodes.settings.put(use + "-key", live.resolve("tls.key").toString());
      }
      nodes.settings.put("cluster-ca", live.resolve("tls.crt").toString());
      nodes.start("a", "b", "c").await("a", "b", "c");
      nodes.stop("c");
      install("client", live);
      nodes.start("c").await("a", "b", "c");
      for (String id : List.of("a", "b", "c")) {
        CoordinatorRig.eventually().untilAsserted(() -> nodes.entente(id, "tx", "list").ok());
      }
    }
  }
}
