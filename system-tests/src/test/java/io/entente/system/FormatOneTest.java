package io.entente.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.cbor.databind.CBORMapper;
import io.entente.jdbc.JdbcBarrier;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.wire.MessageTags;
import io.entente.protocol.internal.wire.TaggedCodec;
import io.entente.sdk.Barrier;
import io.entente.sdk.Branch;
import io.entente.sdk.Entente;
import io.entente.sdk.Resource;
import io.entente.sdk.Step;
import io.entente.sdk.Tcc;
import io.entente.stores.Fixtures;
import io.entente.testkit.TestCoordinator;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A data directory, its participant's barrier rows and the frames that made them, all of format 1.
 */
class FormatOneTest {
  static final Resource<String, String> HOLD = Resource.of("hold", String.class, String.class);
  static final Resource<String, String> STEP = Resource.of("step", String.class, String.class);
  static final Resource<String, String> ACT = Resource.of("act", String.class, String.class);

  @TempDir Path data;

  /**
   * Each handler tells the listener its phase and its input, and a forward one returns that input.
   */
  static void serve(Entente entente, Barrier barrier, BiFunction<Branch, String, String> listener) {
    entente.serve(
        HOLD,
        new Tcc<String, String>() {
          @Override
          public String reserve(Branch branch, String input) {
            return listener.apply(branch, "try " + input);
          }

          @Override
          public void confirm(Branch branch, String input, String result) {
            listener.apply(branch, "confirm " + input);
          }

          @Override
          public void cancel(Branch branch, String input, String result) {
            listener.apply(branch, "cancel " + input);
          }
        },
        barrier);
    entente.serve(
        STEP,
        new Step<String, String>() {
          @Override
          public String run(Branch branch, String input) {
            return listener.apply(branch, "action " + input);
          }

          @Override
          public void compensate(Branch branch, String input, String result) {
            listener.apply(branch, "compensate " + input);
          }
        },
        barrier);
    entente.serve(ACT, (branch, input) -> listener.apply(branch, "action " + input), barrier);
  }

  @Test
  void theDirectoryOpensWholeAndItsOpenTransactionsFinish() throws Exception {
    Fixtures.unzip("data.zip", data);
    String dump = Command.run(Map.of(), "log", "dump", "--json", "--data", data.toString()).ok();
    assertHolds(Api.parse(dump), Fixtures.json("log.json"), "the log");

    List<String> effects = new CopyOnWriteArrayList<>();
    try (Stock stock = new Stock();
        TestCoordinator coordinator =
            TestCoordinator.start(Map.of("data", data.toString(), "retention", "36500d"))) {
      Fixtures.load(stock.database, "h2", "barrier.json");
      Entente entente = coordinator.connect("shop");
      Barrier barrier = JdbcBarrier.of(stock.database);
      serve(
          entente,
          barrier,
          (branch, what) -> "" + effects.add(branch.xid() + " " + what.split(" ")[0]));
      entente.outbox("outbox", barrier);
      Api api = new Api(coordinator.httpAddress());
      api.post("/v1/transactions/commits-parked/retry", "").json(200);
      Rig.eventually()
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

  @Test
  void everyRecordedFrameIsReadAndWrittenAgainWithAllThatItHad() throws IOException {
    TaggedCodec<Message> codec = MessageTags.codec();
    CBORMapper cbor = new CBORMapper();
    Set<Integer> tags = new TreeSet<>();
    for (String line : Files.readAllLines(Fixtures.FORMAT_1.resolve("frames.txt"))) {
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
    assertThat(tags).hasSize(26);
  }

  @Test
  void aServerWelcomesTheRecordedClientAndAnswersItsFirstRequest() throws IOException {
    List<String> sent =
        Files.readAllLines(Fixtures.FORMAT_1.resolve("frames.txt")).stream()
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
