package io.entente.system.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.entente.protocol.ErrorCode;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CommandRun;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.StockResource;
import io.entente.rigs.TestParticipant;
import io.entente.sdk.Entente;
import io.entente.sdk.EntenteBuilder;
import io.entente.sdk.EntenteException;
import io.entente.sdk.Resource;
import io.entente.sdk.RolledBackException;
import io.entente.support.Logged;
import io.entente.testkit.TestCoordinator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import pub.dtm.client.DtmClient;

class TokenTest {
  @TempDir Path folder;
  @AutoClose private final StockResource stock = new StockResource();
  @AutoClose private final TestParticipant site = new TestParticipant();
  private final List<Entente> clients = new ArrayList<>();
  private TestCoordinator coordinator;
  private Path file;
  private String operator;

  @BeforeEach
  void start() {
    file = folder.resolve("tokens.json");
    operator = create("ops", "--role", "Operator");
    coordinator = TestCoordinator.start(Map.of("tokens", file.toString()));
  }

  @AfterEach
  void stop() {
    clients.forEach(Entente::close);
    coordinator.close();
  }

  private CommandRun token(String... arguments) {
    return CommandRun.run(
        Map.of("ENTENTE_TOKENS", file.toString()),
        Stream.concat(Stream.of("token"), Stream.of(arguments)).toArray(String[]::new));
  }

  private String create(String... arguments) {
    return token(Stream.concat(Stream.of("create"), Stream.of(arguments)).toArray(String[]::new))
        .ok()
        .strip();
  }

  private ApiTestClient api(String token) {
    return new ApiTestClient(coordinator.httpAddress(), token);
  }

  private Entente client(String token) {
    EntenteBuilder builder =
        Entente.builder(coordinator.address(), "app").phaseTwoWait(Duration.ofMinutes(1));
    clients.add((token == null ? builder : builder.token(token)).connect());
    return clients.get(clients.size() - 1);
  }

  /** A participant of every resource may read every configuration. */
  private static boolean reads(String method, String target) {
    return method.equals("get") && target.startsWith("/v1/config");
  }

  @Test
  void rulesConfigurationAndPlainCallsKeepToTheirTokensResources() {
    String shop = create("shop", "--role", "caller=app.*", "--role", "operator=app.*");
    api(shop).get("/v1/rules").json(403);
    api(shop).get("/v1/rules/history").json(403);
    api(shop).put("/v1/rules", "{}").json(403);
    api(shop).post("/v1/rules/rollback", "{'version': 0}").json(403);
    api(operator).put("/v1/config/bank", "{'values': {'k': 'v'}}").json(200);
    api(shop).put("/v1/config/app", "{'values': {'k': 'v'}, 'by': 'me'}").json(200);
    api(shop).put("/v1/config/bank", "{'values': {}}").json(403);
    Stream.of("", "?version=1", "/history")
        .forEach(rest -> api(shop).get("/v1/config/bank" + rest).json(403));
    assertThat(api(shop).get("/v1/config").json(200).findValuesAsText("application"))
        .containsExactly("app");
    assertThat(api(operator).get("/v1/config/app/history").at(200, "/versions/0/by"))
        .startsWith("me with token shop at ");

    Entente client = client(shop);
    assertThat(client.config().get("k")).contains("v");
    assertThat(refusal(() -> client.config("bank"))).isEqualTo(ErrorCode.FORBIDDEN);
    assertThat(refusal(() -> client.call(Resource.of("bank.rate", String.class, String.class), "")))
        .isEqualTo(ErrorCode.FORBIDDEN);
    api(operator).post("/v1/calls/app.rate", "{}").json(403);
  }

  @Test
  void onlyWhoCouldSubmitAJobsPlanMaySaveItOrSeeItsSecrets() {
    String job =
        "{'plan': {'branches': [{'name': 'a', 'urls': {'action': '"
            + site.url("/a?key=s3cret")
            + "'}}]}}";
    ApiTestClient both = api(create("both", "--role", "operator,caller"));
    ApiTestClient narrow = api(create("narrow", "--role", "operator=shop.*,caller=shop.*"));
    assertThat(api(operator).put("/v1/jobs/j", job).detail(403))
        .contains("is no caller of every task");
    assertThat(both.put("/v1/jobs/j", job).body()).contains("s3cret");
    assertThat(api(operator).get("/v1/jobs/j").json(200).toString())
        .contains("/a")
        .doesNotContain("s3cret");
    String due = api(operator).post("/v1/jobs/j/runs?wait=1m", "").at(200, "/dueAt");

    assertThat(narrow.get("/v1/jobs").json(200).get("jobs")).isEmpty();
    Stream.of("", "/runs", "/runs/" + due)
        .forEach(rest -> narrow.get("/v1/jobs/j" + rest).json(403));
    Stream.of("runs", "pause", "delete")
        .forEach(act -> narrow.post("/v1/jobs/j/" + act, "").json(403));
    narrow
        .put("/v1/jobs/j", "{'plan': {'branches': [{'name': 'a', 'resource': 'shop.a'}]}}")
        .json(403);
  }

  private static ErrorCode refusal(Runnable deed) {
    return catchThrowableOfType(EntenteException.class, deed::run).code();
  }

  @Test
  void everyRouteButHealthAndTheDescriptionNeedsATokenWithItsRole() {
    ApiTestClient nobody = api(null);
    ApiTestClient participant = api(create("p", "--role", "participant"));
    nobody
        .description
        .root
        .get("paths")
        .properties()
        .forEach(
            path ->
                Stream.of("get", "post", "put")
                    .filter(path.getValue()::has)
                    .forEach(
                        method -> {
                          String target = path.getKey().replaceAll("\\{\\w+}", "retry");
                          boolean open = path.getValue().get(method).has("security");
                          assertThat(
                                  nobody
                                      .send(method.toUpperCase(Locale.ROOT), target, null)
                                      .status())
                              .as(target)
                              .isEqualTo(open ? 200 : 401);
                          assertThat(
                                  participant
                                      .send(method.toUpperCase(Locale.ROOT), target, null)
                                      .status())
                              .as(target)
                              .isEqualTo(
                                  open
                                          || target.matches("/v1/(watermark|identity)")
                                          || reads(method, target)
                                      ? 200
                                      : 403);
                        }));
    nobody.get("/api/dtmsvr/newGid").json(401);
    api(operator + "0").get("/v1/transactions").json(401);
  }

  @Test
  void theFileHoldsOnlyHashesAndItsOwnerAloneMayReadIt() throws IOException {
    assertThat(Files.readString(file) + token("list").ok())
        .contains("operator of *")
        .doesNotContain(operator.substring(8));
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
    assertThat(token("create", "ops", "--role", "viewer").error(1)).contains("already");
    assertThat(token("create", "x", "--role", "admin").error(2)).contains("not one of");
    assertThat(token("revoke", "nobody").error(1)).contains("no token named");
  }

  @Test
  void anSdkIsToldAtOnceThatItsTokenIsMissingOrTooNarrow() {
    assertThat(refusal(StockResource.order(client(null), "x")::run))
        .isEqualTo(ErrorCode.UNAUTHENTICATED);
    assertThat(refusal(() -> stock.servedBy(client("wrong")))).isEqualTo(ErrorCode.UNAUTHENTICATED);
    Entente narrow = client(create("narrow", "--role", "caller=pay.*,participant=pay.*"));
    assertThat(refusal(() -> stock.servedBy(narrow))).isEqualTo(ErrorCode.FORBIDDEN);
    assertThat(refusal(StockResource.order(narrow, "x")::run)).isEqualTo(ErrorCode.FORBIDDEN);
    Entente shop = client(create("shop", "--role", "caller=stock.*"));
    assertThat(refusal(() -> stock.servedBy(shop))).isEqualTo(ErrorCode.FORBIDDEN);
    stock.servedBy(client(create("warehouse", "--role", "participant=stock.reserve")));
    assertThat(StockResource.order(shop, "x").run()).hasToString("x committed");
    assertThat(refusal(() -> narrow.outcome("x"))).isEqualTo(ErrorCode.FORBIDDEN);
  }

  @Test
  void clientsWithBadTokensAreLoggedButCannotFloodTheLog() {
    try (Logged log = new Logged("io.entente.coordinator.internal.api.rpc")) {
      for (int i = 0; i < 20; i++) {
        assertThat(refusal(() -> stock.servedBy(client("guess"))))
            .isEqualTo(ErrorCode.UNAUTHENTICATED);
      }
      assertThat(log.warnings)
          .hasSizeBetween(1, 19)
          .allMatch(
              line -> line.startsWith("refused a client at 127.0.0.1:") && !line.contains("guess"));
    }
  }

  @Test
  void aRevokedTokenLosesItsConnectionWithNoRestart() throws IOException {
    String token = create("warehouse", "--role", "participant,viewer");
    stock.servedBy(client(token));
    assertThat(api(token).get("/v1/participants").json(200).at("/resources/0/instances"))
        .hasSize(1);
    token("revoke", "warehouse").ok();
    api(token).get("/v1/participants").json(401);
    CoordinatorRig.eventually()
        .untilAsserted(
            () ->
                assertThat(
                        api(operator)
                            .get("/v1/participants")
                            .json(200)
                            .at("/resources/0/instances"))
                    .isEmpty());
    Files.delete(file);
    api(null).get("/v1/participants").json(401);
    api(operator).get("/v1/participants").json(200);
  }

  @Test
  void aTokenTouchesOnlyTransactionsOnItsOwnResources() {
    ApiTestClient shop = api(create("shop", "--role", "caller=" + site.url("/a/*")));
    ApiTestClient other =
        api(
            create(
                "other",
                "--role",
                "caller=" + site.url("/b/*"),
                "--role",
                "operator=" + site.url("/b/*")));
    site.on("/a/try", TestParticipant.Reply.json("\"private\""));
    shop.post("/v1/transactions", "{'xid': 'x', 'mode': 'tcc', 'open': true}").json(202);
    shop.post("/v1/transactions/x/branches?wait=1m", "{%s}", site.tcc("a")).json(200);
    assertThat(
            shop.post(
                    "/v1/transactions/x/branches",
                    "{%s}",
                    site.tcc("a2").replace("/a2/try", "/a/try"))
                .detail(403))
        .contains("/a2/confirm");
    for (String act : List.of("commit", "rollback", "retry")) {
      other.post("/v1/transactions/x/" + act, "").json(403);
      other.post("/v1/transactions/x/" + act, "{'by': 'me'}").json(403);
      shop.post("/v1/transactions/x/" + act, "{'by': 'me'}").json(403);
    }
    for (String target : List.of("/v1/transactions/x", "/v1/log", "/v1/backup")) {
      other.get(target).json(403);
    }
    other.post("/v1/transactions", "{'xid': 'x', 'mode': 'tcc', 'open': true}").json(403);
    other.post("/v1/transactions/x/branches", "{%s, 'after': ['a']}", site.tcc("b")).json(403);
    other.post("/v1/transactions/x/branches?wait=1m", "{%s}", site.tcc("b")).json(200);
    assertThat(other.get("/v1/transactions").json(200).get("transactions")).isEmpty();
    other.post("/v1/transactions/x/commit", "").json(403);
    assertThat(shop.post("/v1/transactions/x/commit?wait=1m", "").body())
        .contains("COMMITTED", "private", "by token shop");
    assertThat(other.get("/v1/transactions/x").body())
        .contains("COMMITTED")
        .doesNotContain("private");
  }

  @Test
  void aServiceThatJoinedIsNotToldWhyAnothersBranchIsFailing() {
    ApiTestClient shop = api(create("shop", "--role", "caller=" + site.url("/a/*")));
    ApiTestClient other = api(create("other", "--role", "caller=" + site.url("/b/*")));
    site.on("/a/try", new TestParticipant.Reply(503, "private"));
    shop.post("/v1/transactions", "{'xid': 'x', 'mode': 'tcc', 'open': true}").json(202);
    shop.post("/v1/transactions/x/branches?wait=0", "{%s}", site.tcc("a")).json(202);
    other.post("/v1/transactions/x/branches?wait=1m", "{%s}", site.tcc("b")).json(200);
    CoordinatorRig.eventually()
        .until(() -> shop.get("/v1/transactions/x").at(200, "/trouble").contains("private"));
    assertThat(other.get("/v1/transactions/x").body()).contains("ACTIVE").doesNotContain("private");

    site.on("/a/try", TestParticipant.Reply.json("1"));
    CountDownLatch confirmed = new CountDownLatch(1);
    site.on(
        "/a/confirm",
        call -> {
          CoordinatorRig.eventually().until(() -> confirmed.getCount() == 0);
          return TestParticipant.Reply.json("1");
        });
    shop.post("/v1/transactions/x/commit?wait=0", "");
    CoordinatorRig.eventually()
        .until(() -> shop.get("/v1/transactions/x").at(200, "/status").equals("COMMITTING"));
    assertThat(shop.get("/v1/transactions/x").json(200).get("trouble").isNull())
        .as("the Try's failure is not the Confirm's")
        .isTrue();
    confirmed.countDown();
  }

  @Test
  void aServiceThatJoinedCanFailTheTransactionBeforeItHasABranch() {
    api(create("shop", "--role", "caller=shop.*"))
        .post("/v1/transactions", "{'xid': 'x', 'mode': 'tcc', 'open': true}")
        .json(202);
    Entente joiner = client(create("pay", "--role", "caller=pay.*"));
    assertThatThrownBy(
            () ->
                joiner.join(
                    "x",
                    tx -> {
                      throw new IOException("no");
                    }))
        .isInstanceOf(RolledBackException.class);
  }

  @Test
  void theCommandShowsItsTokenAndHistoryNamesIt() {
    api(create("shop", "--role", "caller"))
        .post("/v1/transactions", "{'xid': 'x', 'mode': 'tcc', 'open': true}")
        .json(202);
    String server = coordinator.httpAddress().toString();
    assertThat(CommandRun.run(Map.of(), "tx", "rollback", "x", "--server", server).error(1))
        .contains("ENTENTE_TOKEN");
    CommandRun.run(Map.of("ENTENTE_TOKEN", operator), "tx", "rollback", "x", "--server", server)
        .ok();
    assertThat(api(operator).get("/v1/transactions/x").body())
        .contains("with token ops at 127.0.0.1");
  }

  @Test
  void aDtmClientCarriesItsTokenInItsAddress() throws Exception {
    new DtmClient(
            coordinator.httpAddress().getAuthority()
                + "/token/"
                + create("dtm", "--role", "caller"))
        .newSaga()
        .add(site.url("/do"), "", Map.of())
        .enableWaitResult()
        .submit();
    assertThat(site.paths()).containsExactly("/do");
  }

  @Test
  void theFirstToJoinDoesNotOwnTheTransaction() {
    api(create("shop", "--role", "caller=shop.*"))
        .post("/v1/transactions", "{'xid': 'x', 'mode': 'tcc', 'open': true}")
        .json(202);
    ApiTestClient joiner = api(create("pay", "--role", "caller=" + site.url("/*")));
    joiner.post("/v1/transactions/x/branches?wait=1m", "{%s}", site.tcc("a")).json(200);
    joiner.post("/v1/transactions/x/commit", "").json(403);
    assertThat(token("create", "any", "--role", "caller=http://127.0.0.1:*").error(2))
        .contains("must come after");
  }

  @Test
  void aBranchThatCallsNothingGivesNoRights() {
    ApiTestClient owner = api(create("shop", "--role", "caller=" + site.url("/*")));
    ApiTestClient stranger = api(create("other", "--role", "caller=other.*"));
    String tcc = "{'gid': 'g', 'trans_type': 'tcc', 'branch_id': '01'}";
    owner.post("/api/dtmsvr/prepare", tcc).json(200);
    stranger.post("/api/dtmsvr/registerBranch", tcc).json(403);
    owner.post("/api/dtmsvr/registerBranch", tcc).json(200);
    stranger.post("/api/dtmsvr/abort", tcc).json(403);
    stranger.post("/v1/transactions/g/branches/01/outcome", "{'outcome': 'failed'}").json(403);
    owner
        .post(
            "/api/dtmsvr/prepare",
            "{'gid': 'm', 'trans_type': 'msg', 'steps': [{'action': '%s'}]}",
            site.url("/a"))
        .json(200);
    stranger.post("/v1/transactions/m/rollback", "").json(403);
    stranger.get("/v1/transactions/m").json(403);
  }

  @Test
  void dtmsGoClientMayNotPrepareAtAnAddressThatItWouldHandToParticipants() {
    String token = create("dtm", "--role", "caller");
    byte[] order = "{\"gid\": \"g\", \"trans_type\": \"tcc\"}".getBytes(UTF_8);
    String[] agent = {"User-Agent", "go-resty/2.7.0 (https://github.com/go-resty/resty)"};
    assertThat(
            api(null)
                .send("POST", "/token/" + token + "/api/dtmsvr/prepare", order, agent)
                .detail(403))
        .contains("Authorization")
        .doesNotContain(token);
    api(token).send("POST", "/api/dtmsvr/prepare", order, agent).json(200);
  }
}
