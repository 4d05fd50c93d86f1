package io.entente.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.cbor.databind.CBORMapper;
import io.entente.jdbc.JdbcBarrier;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.wire.MessageTags;
import io.entente.protocol.internal.wire.TaggedCodec;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CommandRun;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.EchoResources;
import io.entente.rigs.StockResource;
import io.entente.sdk.Barrier;
import io.entente.sdk.Entente;
import io.entente.support.StoredFixtures;
import io.entente.testkit.TestCoordinator;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.BindException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Data directories, a participant's barrier rows, frames and a token file, all of format 1. */
class FormatOneTest {
  /** The tokens of tokens.json, which guards nothing else. */
  private static final String OPS =
      "entente_1555c1486887e7034d1ac3c20ed210939c5f23dad54827c222af8ad5443f0cec";

  private static final String TILL =
      "entente_25ce259d4b801b9e62739186a22eb5cfd056e4a1c967447126177d711574a149";

  /** The address in member.zip and lineage.zip. It is above the ports that other tests take. */
  private static final int RAFT_PORT = 32_442;

  @TempDir Path data;

  @Test
  void theDirectoryOpensWholeAndItsOpenTransactionsFinish() throws Exception {
    StoredFixtures.unzip("data.zip", data);
    String dump = CommandRun.run(Map.of(), "log", "dump", "--json", "--data", data.toString()).ok();
    assertHolds(ApiTestClient.parse(dump), StoredFixtures.json("log.json"), "the log");

    List<String> effects = new CopyOnWriteArrayList<>();
    try (StockResource stock = new StockResource();
        TestCoordinator coordinator = open(Map.of())) {
      StoredFixtures.load(stock.database, "h2", "barrier.json");
      Entente entente = coordinator.connect("shop");
      Barrier barrier = JdbcBarrier.of(stock.database);
      EchoResources.serve(
          entente,
          barrier,
          (branch, what) -> "" + effects.add(branch.xid() + " " + what.split(" ")[0]));
      entente.outbox("outbox", barrier);
      ApiTestClient api = new ApiTestClient(coordinator.httpAddress());
      api.post("/v1/transactions/commits-parked/retry", "").json(200);
      CoordinatorRig.eventually()
          .untilAsserted(
              () ->
                  assertThat(api.get("/v1/transactions?open=true").json(200).get("transactions"))
                      .isEmpty());
      assertThat(api.get("/v1/transactions").json(200).get("transactions"))
          .hasSize(20)
          .allSatisfy(
              each ->
                  assertThat(each.get("status").asText())
                      .as("%s", each)
                      .isEqualTo(
                          each.get("xid").asText().startsWith("commits")
                              ? "COMMITTED"
                              : "ROLLED_BACK"));
      assertThat(effects)
          .containsExactlyInAnyOrder(
              "commits-confirming confirm",
              "commits-parked confirm",
              "commits-at-pivot action",
              "commits-delivering action",
              "commits-unreported action",
              "undoes-cancelling cancel",
              "undoes-compensating compensate",
              "undoes-open cancel");
      assertThat(
              List.of(
                  entente.sequences().named("invoice").next("key"),
                  entente.sequences().named("invoice").next("new")))
          .containsExactly(2L, 3L);
      assertThat(api.get("/v1/log/verify").json(200).get("problems")).isEmpty();
    }
  }

  private TestCoordinator open(Map<String, String> settings) {
    Map<String, String> all = new HashMap<>(settings);
    all.putAll(Map.of("data", data.toString(), "retention", "36500d"));
    return TestCoordinator.start(all);
  }

  @Test
  void rulesConfigurationAndJobsAreAsTheyWereAndARunFinishes() throws Exception {
    Directories.unpack("governed.zip", data);
    try (TestCoordinator coordinator = open(Map.of())) {
      ApiTestClient api = new ApiTestClient(coordinator.httpAddress());
      StoredFixtures.json("governed.json")
          .properties()
          .forEach(
              old -> assertHolds(api.get(old.getKey()).json(200), old.getValue(), old.getKey()));
      assertThat(api.get("/v1/jobs").json(200).get("jobs"))
          .map(job -> job.get("name").asText())
          .containsExactly("by-hand", "nightly", "often");
      assertThat(api.get("/v1/lines?xid=versioned").json(200).findValuesAsText("message"))
          .containsExactly("late");
      assertThat(api.get("/v1/log").json(200).findValuesAsText("version")).containsOnly("1.10");

      List<String> effects = new CopyOnWriteArrayList<>();
      Entente entente = coordinator.connect("shop");
      entente.serve(EchoResources.ACT, (branch, input) -> "" + effects.add(input), Barrier.none());
      assertThat(api.get("/v1/jobs/by-hand/runs/2026-01-01T00:00:00Z?wait=1m").at(200, "/state"))
          .isEqualTo("done");
      assertThat(effects).containsExactly("first", "second");
      assertThat(entente.config().get("fee")).hasValue("0.10");
      assertThat(api.post("/v1/sequences/ticket/next", "{}").json(200).get("value").asLong())
          .isEqualTo(500);
      // They are not only shown, but still understood.
      api.put("/v1/rules", "%s", StoredFixtures.json("governed.json").get("/v1/rules")).json(200);
      assertThat(api.post("/v1/jobs/nightly/resume", "{}").at(200, "/nextAt"))
          .matches(".*T0[01]:[03]0:00.*");
      assertThat(api.get("/v1/log/verify").json(200).get("problems")).isEmpty();
    }
  }

  @Test
  void aBackupIsRestored(@TempDir Path backup) throws IOException {
    Directories.unpack("backup.zip", backup);
    CommandRun.run(Map.of(), "restore", backup.toString(), "--data", data.toString()).ok();
    assertHeldUntilReleased();
  }

  @Test
  void aRestoredDirectoryStillHoldsItsWork() throws IOException {
    Directories.unpack("restored.zip", data);
    assertHeldUntilReleased();
  }

  private void assertHeldUntilReleased() {
    try (TestCoordinator coordinator = open(Map.of())) {
      ApiTestClient api = new ApiTestClient(coordinator.httpAddress());
      EchoResources.serve(coordinator.connect("shop"), Barrier.none(), (branch, what) -> what);
      assertThat(api.get("/v1/sequences").at(200, "/sequences/0/held")).isEqualTo("true");
      assertThat(api.get("/v1/transactions/undecided").at(200, "/held")).isEqualTo("true");
      assertThat(api.get("/v1/transactions/parked").at(200, "/branches/0/parked"))
          .isEqualTo("true");
      Map.of("undecided", "action one", "parked", "action two")
          .forEach(
              (xid, result) -> {
                api.post("/v1/transactions/" + xid + "/retry", "").json(200);
                assertThat(
                        api.get("/v1/transactions/" + xid + "?wait=1m")
                            .at(200, "/branches/0/result"))
                    .isEqualTo(result);
              });
    }
  }

  @Test
  void theTokenFileStillAdmitsEachTokenToItsRoles() {
    Path file = StoredFixtures.FORMAT_1.resolve("tokens.json");
    try (TestCoordinator coordinator = TestCoordinator.start(Map.of("tokens", file.toString()))) {
      Function<String, ApiTestClient.Answer> identity =
          token -> new ApiTestClient(coordinator.httpAddress(), token).get("/v1/identity");
      assertThat(identity.apply(OPS).at(200, "/roles/operator/0")).isEqualTo("*");
      assertThat(identity.apply(TILL).json(200).get("roles"))
          .hasToString(
              "{\"caller\":[\"shop.*\"],\"participant\":[\"shop.stock\"],\"viewer\":[\"shop.*\"]}");
      assertThat(identity.apply(TILL + "0").status()).isEqualTo(401);
    }
  }

  /**
   * It was copied while it ran. With no store, all must come from the snapshot and the Raft log.
   */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aMembersDirectoryOpensWhole(boolean withItsStore, @TempDir Path aside) throws Exception {
    Directories.unpack("member.zip", data);
    if (!withItsStore) {
      Files.move(data.resolve("journal"), aside.resolve("journal"));
    }
    try (DatagramSocket claim = claimRaftPort();
        TestCoordinator node = openMember(claim)) {
      ApiTestClient api = new ApiTestClient(node.httpAddress());
      assertThat(api.get("/v1/cluster").json(200).findValuesAsText("id")).containsExactly("a");
      assertThat(api.get("/v1/config/shop").at(200, "/values/in")).isEqualTo("the log");
      assertThat(api.get("/v1/config/shop?version=1").at(200, "/values/in"))
          .isEqualTo("the snapshot");
      node.connect("shop")
          .serve(EchoResources.ACT, (branch, input) -> "" + input.length(), Barrier.none());
      JsonNode large = api.get("/v1/transactions/large?wait=1m").json(200);
      assertThat(large.get("status").asText()).isEqualTo("COMMITTED");
      assertThat(large.get("branches").findValuesAsText("result"))
          .containsExactly("600000", "600000");
      assertThat(api.get("/v1/log/verify").json(200).get("problems")).isEmpty();
    }
  }

  /** It was started twice, so its log has an epoch that names the one before by its nonce. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aMemberWhoseEpochsHaveNoncesOpensWhole(boolean withItsStore, @TempDir Path aside)
      throws Exception {
    Directories.unpack("lineage.zip", data);
    if (!withItsStore) {
      Files.move(data.resolve("journal"), aside.resolve("journal"));
    }
    try (DatagramSocket claim = claimRaftPort();
        TestCoordinator node = openMember(claim)) {
      ApiTestClient api = new ApiTestClient(node.httpAddress());
      assertThat(api.get("/v1/config/shop").at(200, "/values/epoch")).isEqualTo("second");
      assertThat(api.get("/v1/config/shop?version=1").at(200, "/values/epoch")).isEqualTo("first");
    }
  }

  /** Builds that share a machine take turns at the port, by the claim that Ports makes too. */
  private static DatagramSocket claimRaftPort() {
    return CoordinatorRig.eventually()
        .ignoreException(BindException.class)
        .until(
            () -> new DatagramSocket(RAFT_PORT, InetAddress.getLoopbackAddress()),
            DatagramSocket::isBound);
  }

  private TestCoordinator openMember(DatagramSocket claim) {
    TestCoordinator node =
        open(Map.of("node", "a", "cluster", "a=127.0.0.1:" + claim.getLocalPort()));
    ApiTestClient api = new ApiTestClient(node.httpAddress());
    CoordinatorRig.eventually().until(() -> api.get("/health/ready").status() == 200);
    return node;
  }

  @ParameterizedTest
  @CsvSource({"frames.txt, 26", "frames-full.txt, 21"})
  void everyRecordedFrameIsReadAndWrittenAgainWithAllThatItHad(String file, int kinds)
      throws IOException {
    TaggedCodec<Message> codec = MessageTags.codec();
    CBORMapper cbor = new CBORMapper();
    Set<Integer> tags = new TreeSet<>();
    for (String line : Files.readAllLines(StoredFixtures.FORMAT_1.resolve(file))) {
      byte[] frame = HexFormat.of().parseHex(line.substring(2));
      byte[] body = Arrays.copyOfRange(frame, 12, frame.length);
      ByteArrayOutputStream again = new ByteArrayOutputStream();
      codec.write(codec.read(body), again);
      assertThat(again.toByteArray()[0]).isEqualTo(body[0]);
      assertHolds(
          cbor.readTree(again.toByteArray(), 1, again.size() - 1),
          cbor.readTree(body, 1, body.length - 1),
          line);
      tags.add((int) body[0]);
    }
    assertThat(tags).hasSize(kinds);
  }

  @Test
  void aServerWelcomesTheRecordedClientAndAnswersItsFirstRequest() throws IOException {
    List<String> sent =
        Files.readAllLines(StoredFixtures.FORMAT_1.resolve("frames.txt")).stream()
            .filter(line -> line.startsWith("> "))
            .limit(2)
            .toList();
    try (TestCoordinator coordinator = TestCoordinator.start(Map.of("heartbeat", "1h"));
        Socket socket =
            new Socket(
                InetAddress.getLoopbackAddress(),
                Integer.parseInt(coordinator.address().split(":")[1]))) {
      DataInputStream in = new DataInputStream(socket.getInputStream());
      List<Message> heard = new ArrayList<>();
      for (String line : sent) {
        socket.getOutputStream().write(HexFormat.of().parseHex(line.substring(2)));
        int length = in.readInt();
        in.readLong();
        heard.add(MessageTags.codec().read(in.readNBytes(length)));
      }
      assertThat(heard).hasExactlyElementsOfTypes(Response.Welcome.class, Response.Ok.class);
    }
  }

  /** Today's may have more fields than the old one. Sentences for people may change. */
  private static void assertHolds(JsonNode now, JsonNode old, String where) {
    if (old.isObject()) {
      old.properties().stream()
          .filter(field -> !field.getKey().equals("summary"))
          .forEach(
              field ->
                  assertHolds(
                      now.path(field.getKey()), field.getValue(), where + "/" + field.getKey()));
    } else if (old.isArray()) {
      assertThat(now).as(where).hasSameSizeAs(old);
      IntStream.range(0, old.size())
          .forEach(i -> assertHolds(now.get(i), old.get(i), where + "/" + i));
    } else {
      assertThat((Object) now).as(where).isEqualTo(old);
    }
  }
}
