package io.entente.coordinator.internal.features.alerts;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.protocol.RetryPolicy;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.Url;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Delivers notices, at least once, through the webhook's outages and the server's restarts. One
 * thread calls it, which never waits for the network.
 */
public final class AlertWebhook {
  private static final Logger LOG = LoggerFactory.getLogger(AlertWebhook.class);
  private static final int TIMEOUT_MS = 10_000;
  private static final RetryPolicy RETRY =
      RetryPolicy.exponential(Duration.ofSeconds(1), 2, Duration.ofMinutes(1));

  private final Url url;
  private final @Nullable SSLContext tls;
  private final ObjectMapper mapper;
  private final Path memory;
  private final AlertNotifier notifier;
  private final Map<String, Delivery> deliveries = new HashMap<>();
  private final SplittableRandom random = new SplittableRandom();
  private final ThreadFactory threads = new DefaultThreadFactory("entente-webhook", true);
  private List<Alert> remembered;
  private boolean unwritable;
  private final AtomicLong failedAttempts = new AtomicLong();

  /** The attempts for one rule, which go one at a time to keep its notices in order. */
  private static final class Delivery {
    @Nullable Attempt attempt;
    int failures;
    long notBefore;
  }

  /** Its outcome is why it failed, or empty. */
  private record Attempt(AlertNotice notice, CompletableFuture<String> outcome) {}

  /** Takes a file, its {@code memory}, for the alerts whose ends it has yet to tell. */
  public AlertWebhook(
      Url url,
      @Nullable SSLContext tls,
      ObjectMapper mapper,
      Path memory,
      AlertNotifier.Settings settings,
      long now) {
    this.url = url;
    this.tls = tls;
    this.mapper = mapper;
    this.memory = memory;
    remembered = recall();
    notifier = new AlertNotifier(settings, remembered, now);
  }

  public void take(AlertEvaluator.Evaluation verdict, long now) {
    deliveries.values().forEach(delivery -> collect(delivery, now));
    notifier.take(verdict, now);
    remember();
    for (AlertNotice notice : notifier.due()) {
      Delivery delivery = deliveries.computeIfAbsent(notice.rule(), rule -> new Delivery());
      if (delivery.attempt == null && now >= delivery.notBefore) {
        delivery.attempt = new Attempt(notice, send(notice));
      }
    }
  }

  /** The alerts whose ends it has yet to tell. */
  public List<Alert> owed() {
    return notifier.owed();
  }

  /** Any thread may ask. */
  public long failedAttempts() {
    return failedAttempts.get();
  }

  private void collect(Delivery delivery, long now) {
    Attempt attempt = delivery.attempt;
    if (attempt == null || !attempt.outcome.isDone()) {
      return;
    }
    delivery.attempt = null;
    String failure = attempt.outcome.join();
    if (failure.isEmpty()) {
      delivery.failures = 0;
      notifier.delivered(attempt.notice);
      return;
    }
    failedAttempts.incrementAndGet();
    Duration wait =
        RETRY.next(++delivery.failures, Duration.ZERO, Duration.ZERO, random).orElseThrow();
    delivery.notBefore = now + wait.toMillis();
    // The path of a chat's webhook is its secret.
    LOG.warn(
        "cannot notify {} of alert {}, and will try again: {}",
        url.origin(),
        attempt.notice.rule(),
        failure);
  }

  /** A rule has one attempt at a time, so there are no more threads than rules. */
  private CompletableFuture<String> send(AlertNotice notice) {
    return CompletableFuture.supplyAsync(
        () -> post(notice), task -> threads.newThread(task).start());
  }

  /** Returns why it failed, or nothing. Only the status counts, since a body might never end. */
  private String post(AlertNotice notice) {
    String query = url.query().isEmpty() ? "" : "?" + url.query();
    try {
      HttpURLConnection connection =
          (HttpURLConnection)
              URI.create(url.origin() + url.path() + query).toURL().openConnection();
      if (tls != null && connection instanceof HttpsURLConnection secure) {
        secure.setSSLSocketFactory(tls.getSocketFactory());
      }
      String credentials = url.basicCredentials();
      if (credentials != null) {
        connection.setRequestProperty("Authorization", "Basic " + credentials);
      }
      byte[] body = mapper.writeValueAsBytes(notice);
      connection.setRequestProperty("Content-Type", "application/json");
      connection.setFixedLengthStreamingMode(body.length);
      connection.setInstanceFollowRedirects(false);
      connection.setDoOutput(true);
      connection.setConnectTimeout(TIMEOUT_MS);
      connection.setReadTimeout(TIMEOUT_MS);
      // The two timeouts alone would let an answer that trickles in take for ever.
      CompletableFuture.delayedExecutor(2L * TIMEOUT_MS, MILLISECONDS)
          .execute(connection::disconnect);
      try {
        connection.getOutputStream().write(body);
        int status = connection.getResponseCode();
        return status / 100 == 2 ? "" : "HTTP " + status;
      } finally {
        connection.disconnect();
      }
    } catch (IOException | RuntimeException e) {
      return e.getClass().getSimpleName();
    }
  }

  private List<Alert> recall() {
    try {
      return Files.exists(memory)
          ? List.of(mapper.readValue(memory.toFile(), Alert[].class))
          : List.of();
    } catch (IOException e) {
      LOG.warn(
          "cannot read {}, so the end of earlier alerts may not be reported: {}",
          memory,
          Text.cause(e));
      return List.of();
    }
  }

  private void remember() {
    List<Alert> owed = notifier.owed();
    if (!owed.equals(remembered)) {
      try {
        // Whole or not at all, since a full disk is one of the things that it has to remember.
        Path draft = memory.resolveSibling("." + memory.getFileName());
        mapper.writeValue(draft.toFile(), owed);
        Files.move(draft, memory, StandardCopyOption.ATOMIC_MOVE);
        remembered = owed;
        unwritable = false;
      } catch (IOException e) {
        if (!unwritable) {
          LOG.warn("cannot write {}, and will try again: {}", memory, Text.cause(e));
        }
        unwritable = true;
      }
    }
  }
}
