package io.entente.system.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.sun.net.httpserver.HttpServer;
import io.entente.coordinator.internal.server.launch.Main;
import io.entente.examples.processes.ChildProcess;
import io.entente.examples.processes.CoordinatorProcess;
import io.entente.jdbc.JdbcBarrier;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.plan.ResourceKind;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CommandRun;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.StockResource;
import io.entente.sdk.Branch;
import io.entente.sdk.Entente;
import io.entente.sdk.EntenteException;
import io.entente.sdk.Outcome;
import io.entente.sdk.Resource;
import io.entente.sdk.Tcc;
import io.entente.sdk.TccPlan;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Scanner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The server as its own process with a heap of 256 MiB, under the largest legal work and the worst
 * peers. -Dseed=N and -Drounds=N choose the mixed run.
 */
class MemoryTest {
  private static final List<String> ENTENTE =
      ChildProcess.java(
          "-Xmx256m",
          "-XX:+UseSerialGC",
          "-Xmn64m",
          "-XX:+ExitOnOutOfMemoryError",
          "-XX:TieredStopAtLevel=1",
          Main.class.getName());
  private static final String MEGABYTE = "x".repeat(1_000_000);
  private static final Resource<String, String> ECHO =
      Resource.of("echo", String.class, String.class);

  @TempDir Path folder;
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final StockResource stock = new StockResource();
  private SlowPeers rude;
  private HttpServer site;
  private CoordinatorProcess server;
  private Entente entente;

  private static final class Echo implements Tcc<String, String> {
    @Override
    public String reserve(Branch branch, String input) {
      return input;
    }

    @Override
    public void confirm(Branch branch, String input, String result) {
      assertThat(result).isEqualTo(input);
    }

    @Override
    public void cancel(Branch branch, String input, String result) {
      assertThat(result).isEqualTo(input);
    }
  }

  @BeforeEach
  void start() throws IOException {
    rude = new SlowPeers();
    site = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 500);
    site.setExecutor(threads);
    site.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
            byte[] result =
                (exchange.getRequestURI().getPath().equals("/large") ? '"' + MEGABYTE + '"' : "1")
                    .getBytes(UTF_8);
            exchange.getResponseHeaders().add("Content-Type", "application/json");
            exchange.sendResponseHeaders(200, result.length);
            exchange.getResponseBody().write(result);
          }
        });
    site.start();
  }

  private void serve(Map<String, String> settings) throws IOException {
    server = new CoordinatorProcess(ENTENTE, settings, folder);
    entente = stock.servedBy(Entente.connect(server.address(), "shop"));
    entente.serve(ECHO, new Echo(), JdbcBarrier.of(stock.database, StockResource.H2_FILE));
  }

  @AfterEach
  void stop() throws Exception {
    entente.close();
    server.child().kill();
    rude.close();
    site.stop(0);
    threads.shutdownNow();
    stock.close();
  }

  private String url(String path) {
    return "http://127.0.0.1:" + site.getAddress().getPort() + path;
  }

  private static String saga(String xid, String timeout, Stream<String> steps) {
    return steps
        .collect(
            Collectors.joining(
                "}, {",
                "{'xid': '"
                    + xid
                    + "', 'mode': 'saga', 'timeout': '"
                    + timeout
                    + "', 'branches': [{",
                "}]}"))
        .replace('\'', '"');
  }

  private String step(String name, String action, String more) {
    return "'name': '%s', 'urls': {'action': '%s', 'compensate': '%s'}%s"
        .formatted(name, action, url("/small"), more);
  }

  /** Seven steps give a megabyte each, and the followers get all of that. */
  private String fanOut(String xid, String timeout, int followers, UnaryOperator<String> follower) {
    return saga(
        xid,
        timeout,
        Stream.concat(
            IntStream.range(0, 7).mapToObj(i -> step("a" + i, url("/large"), ", 'after': []")),
            IntStream.range(0, followers)
                .mapToObj(
                    i ->
                        follower.apply("b" + i)
                            + ", 'after': ['a0', 'a1', 'a2', 'a3', 'a4', 'a5', 'a6']")));
  }

  private String large(String xid, String timeout, int megabytes, String action) {
    return saga(
        xid,
        timeout,
        IntStream.range(0, megabytes)
            .mapToObj(i -> step("a" + i, action, ", 'input': '" + MEGABYTE + "'")));
  }

  /** Gives the status, or 0 if the server has closed the connection on a body that it refused. */
  private CompletableFuture<Integer> send(String target, byte[] body) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(server.httpAddress().resolve(target))
            .header("Content-Type", "application/json");
    return http.sendAsync(
            (body == null ? request : request.POST(HttpRequest.BodyPublishers.ofByteArray(body)))
                .build(),
            HttpResponse.BodyHandlers.discarding())
        .handle((response, error) -> error == null ? response.statusCode() : 0);
  }

  private CompletableFuture<Integer> submit(String plan, String wait) {
    return send("/v1/transactions?wait=" + wait, plan.getBytes(UTF_8));
  }

  private static List<Integer> all(int count, Supplier<CompletableFuture<Integer>> request) {
    return Stream.generate(request).limit(count).toList().stream()
        .map(CompletableFuture::join)
        .toList();
  }

  private void assertServing() throws IOException {
    assertThat(server.child().handle().isAlive())
        .as(Files.readString(folder.resolve("coordinator.log")))
        .isTrue();
    StockResource.commit(entente, entente.newXid());
    assertThat(folder.resolve("coordinator.log")).content().doesNotContain("OutOf", " ERROR ");
  }

  private void assertAllGivenBack() {
    CoordinatorRig.eventually()
        .untilAsserted(() -> assertThat(server.metric("entente_buffer_bytes")).isLessThan(1000));
  }

  @Test
  void aFanOutOfLargeResultsToParticipantsThatDoNotReadStopsNothing() throws Exception {
    serve(Map.of("ENTENTE_CALL_TIMEOUT", "3s"));
    List<Socket> instances = new ArrayList<>();
    for (int i = 0; i < 40; i++) {
      instances.add(
          rude.sdk(
              server.address(),
              List.of(new Message.Announce("deaf", "store", ResourceKind.STEP, null, 64))));
    }
    assertThat(submit(fanOut("web", "1h", 180, name -> step(name, rude.deafUrl(), "")), "0").join())
        .isEqualTo(202);
    assertThat(
            submit(
                    fanOut("sdk", "1h", 180, name -> "'name': '" + name + "', 'resource': 'deaf'"),
                    "0")
                .join())
        .isEqualTo(202);
    CoordinatorRig.eventually()
        .untilAsserted(
            () -> {
              for (Socket instance : instances) {
                rude.send(instance, 0, new Message.Ping());
              }
              assertThat(entente("tx", "list", "--json"))
                  .contains("no answer from rude", "no answer from http");
            });
    assertServing();
    server.child().kill();
    server.restart();
    assertServing();
  }

  @Test
  void anSdkThatSendsHeartbeatsAndDoesNotReadLosesItsConnection() throws Exception {
    serve(Map.of("ENTENTE_SLOW_CLIENT_TIMEOUT", "2s"));
    Socket instance =
        rude.sdk(
            server.address(),
            List.of(new Message.Announce("deaf", "store", ResourceKind.STEP, null, 64)));
    assertThat(
            submit(
                    fanOut("sdk", "1h", 1, name -> "'name': '" + name + "', 'resource': 'deaf'"),
                    "0")
                .join())
        .isEqualTo(202);
    assertThatIOException()
        .isThrownBy(
            () ->
                CoordinatorRig.eventually()
                    .until(
                        () -> {
                          rude.send(instance, 0, new Message.Ping());
                          return false;
                        }));
    assertThat(folder.resolve("coordinator.log")).content().contains("over 2s to read one message");
    assertAllGivenBack();
  }

  @Test
  void anActByConditionsIsAnsweredWhileOthersFillTheMemoryForResponses() throws IOException {
    serve(Map.of("ENTENTE_MAX_BUFFER_SIZE", "16MiB"));
    ApiTestClient api = new ApiTestClient(server.httpAddress());
    for (int i = 0; i < 700; i++) {
      api.post(
              "/v1/transactions?wait=0",
              "{'xid': '%s', 'mode': 'tcc', 'open': true, 'timeout': '1h'}",
              "x".repeat(60) + i)
          .json(202);
    }
    CoordinatorRig.eventually()
        .until(() -> submit(large("read", "1m", 7, url("/small")), "1m").join() == 200);
    rude.request(server.httpAddress(), "GET /v1/transactions/read", 0, new byte[0]);
    CoordinatorRig.eventually()
        .until(() -> api.get("/v1/transactions?open=true&limit=1000").status() == 503);

    assertThat(
            api.post("/v1/acts/rollback?open=true&limit=1000", "{}").json(200).get("transactions"))
        .hasSize(700);
  }

  private String entente(String... arguments) {
    return CommandRun.run(Map.of("ENTENTE_SERVER", server.httpAddress().toString()), arguments)
        .out();
  }

  @Test
  void manyWaitOnOneLargePlanOrReadOneLargeTransaction() throws IOException {
    serve(Map.of());
    byte[] plan = large("waited", "3s", 2, rude.deafUrl()).getBytes(UTF_8);
    assertThat(all(129, () -> send("/v1/transactions?wait=5m", plan)))
        .contains(200)
        .isSubsetOf(200, 503, 0);
    CoordinatorRig.eventually()
        .until(() -> submit(large("read", "1m", 7, url("/small")), "1m").join() == 200);
    assertThat(all(150, () -> send("/v1/transactions/read", null)))
        .contains(200)
        .isSubsetOf(200, 503);
    assertServing();
    assertAllGivenBack();
  }

  @Test
  void aDocumentOfMillionsOfTinyValuesIsRefused() throws IOException {
    serve(Map.of());
    ApiTestClient api = new ApiTestClient(server.httpAddress());
    String names = "'a',".repeat(2_000_000) + "'a'";
    assertThat(api.post("/v1/transactions/x/commit", "{'done': [%s]}", names).detail(400))
        .contains("more values than");
    assertThat(api.post("/api/dtmsvr/submit", "{'steps': [%s{}]}", "{},".repeat(2_500_000)).body())
        .contains("more values than");
    try (Socket sdk =
        rude.sdk(
            server.address(),
            List.of(new Request.CheckUnused(Collections.nCopies(4_000_000, "a"))))) {
      sdk.setSoTimeout(60_000);
      Scanner replies = new Scanner(sdk.getInputStream(), ISO_8859_1);
      assertThat(replies.findWithinHorizon("more values than|at most", 0))
          .isEqualTo("more values than");
    }
    assertServing();
  }

  @Test
  void aSeededMixOfTheLargestWorkAndTheWorstPeersEndsWithEverythingDone() throws Exception {
    serve(Map.of("ENTENTE_SLOW_CLIENT_TIMEOUT", "4s", "ENTENTE_CALL_TIMEOUT", "4s"));
    Random dice = new Random(Long.getLong("seed", 1));
    assertThat(submit(fanOut("kept", "1m", 1, name -> step(name, url("/small"), "")), "1m").join())
        .isEqualTo(200);
    int rounds = Integer.getInteger("rounds", 3);
    for (int round = 0; round < rounds; round++) {
      List<String> filled = round == rounds - 1 ? fill() : List.of();
      List<CompletableFuture<?>> work = new ArrayList<>();
      for (int i = 0; i < 30; i++) {
        work.add(act(dice.nextInt(11), "x" + round + "-" + i, 1 + dice.nextInt(7)));
      }
      if (filled.isEmpty()) {
        assertServing();
      }
      CompletableFuture.allOf(work.toArray(CompletableFuture[]::new)).get(2, MINUTES);
      for (String xid : filled) {
        CoordinatorRig.eventually()
            .until(
                () ->
                    send("/v1/transactions/" + xid + "/rollback?wait=0", "{}".getBytes(UTF_8))
                                .join()
                            / 100
                        == 2);
      }
    }
    server.awaitNoneOpen();
    rude.close();
    assertServing();
    assertAllGivenBack();
    assertThat(
            new ApiTestClient(server.httpAddress()).get("/v1/log/verify").json(200).get("problems"))
        .isEmpty();
  }

  /** Opens transactions, and lets them grow until no byte more is taken. */
  private List<String> fill() {
    List<String> xids = IntStream.range(0, 30).mapToObj(i -> "full" + i).toList();
    for (String xid : xids) {
      assertThat(
              submit(
                      "{\"xid\": \""
                          + xid
                          + "\", \"mode\": \"saga\", \"open\": true, \"timeout\": \"1h\"}",
                      "0")
                  .join())
          .isEqualTo(202);
    }
    for (int i = 0, status = 0; status != 429; i++) {
      // The server's estimate for an input of this size is exact.
      String step =
          step(
              "s" + i,
              url("/small"),
              ", 'after': [], 'input': '" + MEGABYTE.substring(0, 130_000) + "'");
      status =
          send(
                  "/v1/transactions/" + xids.get(i % xids.size()) + "/branches?wait=0",
                  ("{" + step + "}").replace('\'', '"').getBytes(UTF_8))
              .join();
      assertThat(status).isIn(200, 202, 429, 503);
    }
    return xids;
  }

  private CompletableFuture<?> act(int kind, String xid, int size) throws IOException {
    URI address = server.httpAddress();
    switch (kind) {
      case 0:
        return submit(large(xid, "2s", size, rude.deafUrl()), "1m");
      case 1:
        return submit(fanOut(xid, "3s", size, name -> step(name, rude.deafUrl(), "")), "1m");
      case 2:
        return submit(fanOut(xid, "1m", size, name -> step(name, url("/small"), "")), "1m");
      case 3:
        return CompletableFuture.runAsync(() -> deliver(xid, size), threads);
      case 4:
        return CompletableFuture.runAsync(
            () -> all(5 * size, () -> send("/v1/transactions/kept", null)), threads);
      case 5:
        return send(
            List.of("/v1/backup", "/v1/log", "/v1/transactions", "/v1/log/verify").get(size % 4),
            null);
      case 6:
        rude.request(
            address,
            "GET " + (size % 2 == 0 ? "/v1/backup" : "/v1/transactions/kept"),
            0,
            new byte[0]);
        break;
      case 7:
        rude.request(address, "POST /v1/transactions", size * 1_000_000, new byte[1000]);
        break;
      case 8:
        SlowPeers.startFrame(
            rude.sdk(server.address(), List.of()), 2, size * 200_000, new byte[1000]);
        break;
      default:
        rude.sdk(server.address(), Collections.nCopies(3 * size, new Request.Await("kept", 0, 0)));
    }
    return CompletableFuture.completedFuture(xid);
  }

  /**
   * Large inputs and results, both through an SDK. It may be refused, but once accepted it must
   * end.
   */
  private void deliver(String xid, int size) {
    TccPlan plan = entente.tcc(xid);
    for (int i = 0; i < Math.min(size, 3); i++) {
      plan.branch("m" + i, ECHO, MEGABYTE);
    }
    try {
      assertThat(plan.run()).isInstanceOf(Outcome.Committed.class);
    } catch (EntenteException e) {
      assertThat(e.code()).isIn(ErrorCode.OVERLOADED, ErrorCode.UNAVAILABLE);
    }
  }
}
