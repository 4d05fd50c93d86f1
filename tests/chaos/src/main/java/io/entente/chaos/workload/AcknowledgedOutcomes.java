package io.entente.chaos.workload;

import static java.util.concurrent.TimeUnit.MINUTES;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.examples.processes.RunningCoordinator;
import io.entente.sdk.Outcome;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * The outcomes that callers have heard, until each has been compared with the coordinator's log.
 */
public final class AcknowledgedOutcomes {
  private static final int ANSWER_MS = 10_000;
  private static final int LONGEST_PAGE = 1000;

  private final Queue<Acknowledged> unchecked = new ConcurrentLinkedQueue<>();
  private final ObjectMapper json = new ObjectMapper();

  private record Acknowledged(String xid, boolean committed, long heardAt) {
    boolean isOlderThan(Duration age) {
      return System.nanoTime() - heardAt > age.toNanos();
    }
  }

  /** The coordinator has forgotten or changed an outcome. */
  public static final class LostOutcomeException extends Exception {
    private static final long serialVersionUID = 1;

    LostOutcomeException(String message) {
      super(message);
    }
  }

  void add(Outcome outcome) {
    unchecked.add(
        new Acknowledged(outcome.xid(), outcome instanceof Outcome.Committed, System.nanoTime()));
  }

  /**
   * Looks up each outcome that was heard before some time, unless an earlier check has done so.
   *
   * @param end that time, by {@link System#nanoTime}
   * @param maxAge an outcome that is older when its turn comes may have expired, and is passed over
   * @return how many it has looked up
   */
  public int check(RunningCoordinator coordinator, long end, Duration maxAge)
      throws IOException, InterruptedException, LostOutcomeException {
    URI server = coordinator.httpAddress();
    // One page has nearly all of them, at less cost than a request for each.
    Map<String, String> newest = new HashMap<>();
    int limit = Math.min(LONGEST_PAGE, unchecked.size() + 50);
    for (JsonNode each : read(server, "?limit=" + limit).path("transactions")) {
      newest.put(each.path("xid").asText(), each.path("status").asText());
    }
    List<String> lost = new ArrayList<>();
    int checked = 0;
    for (Acknowledged next = unchecked.peek();
        next != null && next.heardAt - end < 0;
        next = unchecked.peek()) {
      unchecked.remove();
      String status = newest.get(next.xid);
      if (status == null && !next.isOlderThan(maxAge)) {
        status = read(server, "/" + next.xid).path("status").asText("unknown");
      }
      if (status == null || next.isOlderThan(maxAge)) {
        continue;
      }
      checked++;
      if (!status.startsWith(next.committed ? "COMMIT" : "ROLL")) {
        lost.add(
            next.xid + (next.committed ? " committed" : " rolled back") + " and is now " + status);
      }
    }
    if (!lost.isEmpty()) {
      throw new LostOutcomeException(
          lost.size() + " of " + checked + " acknowledged outcomes are lost; " + lost.get(0));
    }
    return checked;
  }

  /** Gives a missing node for what the server does not know. */
  private JsonNode read(URI server, String target) throws IOException, InterruptedException {
    for (long start = System.nanoTime(); ; Thread.sleep(100)) {
      HttpURLConnection request =
          (HttpURLConnection) server.resolve("/v1/transactions" + target).toURL().openConnection();
      request.setReadTimeout(ANSWER_MS);
      try (InputStream in = request.getInputStream()) {
        return json.readTree(in.readAllBytes());
      } catch (IOException e) {
        request.disconnect(); // Or its socket would count among the server's open files.
        if (e instanceof FileNotFoundException) {
          return json.missingNode();
        }
        if (System.nanoTime() - start > MINUTES.toNanos(2)) {
          throw e;
        }
      }
    }
  }
}
