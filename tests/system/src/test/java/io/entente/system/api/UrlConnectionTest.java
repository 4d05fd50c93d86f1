package io.entente.system.api;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CoordinatorRig;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The connections to URLs, against a participant whose every byte the test writes. */
class UrlConnectionTest extends CoordinatorRig {
  private static final String OK = "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n";
  private static final String SEVEN = OK + "Content-Length: 1\r\n\r\n7";
  private static final int PATIENCE_MS = 60_000;

  private final ApiTestClient api = new ApiTestClient(coordinator.httpAddress());
  private ServerSocket port;

  @BeforeEach
  void listen() throws IOException {
    port = own(new ServerSocket(0, 5, InetAddress.getLoopbackAddress()));
    port.setSoTimeout(PATIENCE_MS);
  }

  private void submit(String xid, String input, String retry) {
    api.post(
            "/v1/transactions?wait=0",
            "{'xid': '%s', 'mode': 'saga', 'branches': [{'name': 'a', 'input': %s, 'retry':"
                + " {'kind': 'fixed', 'initial': '%s'}, 'urls': {'action':"
                + " 'http://127.0.0.1:%d/do'}}]}",
            xid,
            input,
            retry,
            port.getLocalPort())
        .json(202);
  }

  private Socket submitAndAccept(String xid) throws IOException {
    submit(xid, "1", "1ms");
    return accept();
  }

  private Socket accept() throws IOException {
    Socket call = own(port.accept());
    call.setSoTimeout(PATIENCE_MS);
    return call;
  }

  /** Reads a request, answers it, and returns it. */
  private static String answer(Socket call, String response) throws IOException {
    InputStream in = call.getInputStream();
    StringBuilder head = new StringBuilder();
    while (head.indexOf("\r\n\r\n") < 0) {
      int next = in.read();
      assertThat(next).as("the end of the connection").isNotNegative();
      head.append((char) next);
    }
    Matcher length = Pattern.compile("Content-Length: (\\d+)").matcher(head);
    assertThat(length.find()).isTrue();
    String body = new String(in.readNBytes(Integer.parseInt(length.group(1))), ISO_8859_1);
    call.getOutputStream().write(response.getBytes(ISO_8859_1));
    return head + body;
  }

  private void expectSeven(String xid, int attempts) {
    JsonNode branch = api.get("/v1/transactions/" + xid + "?wait=1m").json(200).at("/branches/0");
    assertThat(branch.get("result").asInt()).isEqualTo(7);
    assertThat(branch.get("attempts").asInt()).isEqualTo(attempts);
  }

  private static void awaitClose(Socket call) throws IOException {
    try {
      assertThat(call.getInputStream().read()).isNegative();
    } catch (SocketException reset) {
      assertThat(reset).hasMessageContaining("reset");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        SEVEN,
        OK + "Transfer-Encoding: chunked\r\n\r\n1\r\n \r\n1\r\n7\r\n0\r\nTrailer: 1\r\n\r\n",
        "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + SEVEN,
        "HTTP/1.1 200 OK\nContent-Type: application/json\nContent-Length: 1\n\n7",
        OK
            + "Retry-After: when the maintenance is over, which should be on Monday morning at the latest\r\n"
            + "Content-Length: 1\r\n\r\n7",
        OK + "Odd(Name): \u00e9\r\nContent-Length: 1\r\n\r\n7"
      })
  void aWholeResponseCountsAndItsConnectionIsKept(String response) throws IOException {
    Socket call = submitAndAccept("x");
    assertThat(answer(call, response))
        .startsWith("POST /do HTTP/1.1\r\nHost: 127.0.0.1:" + port.getLocalPort() + "\r\n");
    expectSeven("x", 1);
    submit("y", "1", "1ms");
    answer(call, SEVEN);
    expectSeven("y", 1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        OK + "Connection: close\r\nContent-Length: 1\r\n\r\n7",
        "HTTP/1.0 200 OK\r\nContent-Type: application/json\r\nContent-Length: 1\r\n\r\n7",
        SEVEN + OK + "Content-Length: 1\r\n\r\n8",
        SEVEN + "HTTP/1.1 409 Conflict\r\n"
      })
  void aConnectionThatIsToCloseOrHasSaidTooMuchCarriesNoOtherCall(String response)
      throws IOException {
    Socket first = submitAndAccept("x");
    answer(first, response);
    expectSeven("x", 1);
    answer(submitAndAccept("y"), SEVEN);
    expectSeven("y", 1);
    awaitClose(first);
  }

  @ParameterizedTest
  @ValueSource(strings = {"HTTP/1.1 408 Timeout\r\nContent-Length: 0\r\n\r\n", "HTTP/1.1 4", ""})
  void anIdleConnectionThatSpeaksOrEndsCostsNoAttempt(String unasked) throws IOException {
    Socket first = submitAndAccept("x");
    answer(first, SEVEN);
    expectSeven("x", 1);
    first.getOutputStream().write(unasked.getBytes(ISO_8859_1));
    if (unasked.isEmpty()) {
      first.shutdownOutput();
    }
    answer(submitAndAccept("y"), SEVEN);
    expectSeven("y", 1);
  }

  @Test
  void anIdleConnectionIsClosedInTime() throws IOException {
    Socket call = submitAndAccept("x");
    answer(call, SEVEN);
    awaitClose(call);
  }

  @Test
  void aBodyWithNoLengthEndsWithItsConnection() throws IOException {
    try (Socket call = submitAndAccept("x")) {
      answer(call, OK + "\r\n7");
    }
    expectSeven("x", 1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        OK,
        OK + "Content-Length: 2\r\n\r\n8",
        OK + "Transfer-Encoding: chunked\r\n\r\n1\r\n8\r\n",
        "HTTP/1.1 101 Switching Protocols\r\nUpgrade: other\r\n\r\n",
        "not HTTP at all\r\n\r\n"
      })
  void aResponseThatIsBrokenIsNoAnswer(String response) throws IOException {
    try (Socket call = submitAndAccept("x")) {
      answer(call, response);
    }
    answer(accept(), SEVEN);
    expectSeven("x", 2);
    assertThat(api.get("/v1/transactions/x").body()).contains("no answer from");
  }

  @Test
  void aHeadOfMoreThan64KibIsNoAnswer() throws IOException {
    answer(
        submitAndAccept("x"),
        OK + "Long: " + "b".repeat(65_536) + "\r\nContent-Length: 1\r\n\r\n8");
    answer(accept(), OK + "Long: " + "b".repeat(60_000) + "\r\nContent-Length: 1\r\n\r\n7");
    expectSeven("x", 2);
    assertThat(api.get("/v1/transactions/x").body()).contains("its head is too long");
  }

  @Test
  void aLargeBodyArrivesWhole() throws IOException {
    String input = "0123456789".repeat(90_000);
    submit("x", "'" + input + "'", "1ms");
    assertThat(answer(accept(), SEVEN)).contains("\r\n\r\n{\"input\":\"" + input + "\",\"result\"");
    expectSeven("x", 1);
  }

  @Test
  void retryAfterMayBeADate() throws IOException {
    submit("x", "1", "1d");
    Socket call = accept();
    answer(
        call,
        "HTTP/1.1 503 Busy\r\nRetry-After: Sun, 06 Nov 1994 08:49:37 GMT\r\n"
            + "Content-Length: 0\r\n\r\n");
    answer(call, SEVEN);
    expectSeven("x", 2);
  }
}
