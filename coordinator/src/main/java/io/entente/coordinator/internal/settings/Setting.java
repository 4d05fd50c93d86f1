package io.entente.coordinator.internal.settings;

import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import java.util.Locale;

/**
 * Everything that can be set on a server. The key names the flag, the variable and the YAML key.
 */
public enum Setting {
  DATA("DIR", "entente-data", "The data directory."),
  BIND("ADDRESS", "127.0.0.1", "The address that both ports listen on."),
  PORT("PORT", "7440", "The port for SDKs; 0 takes a free one."),
  HTTP_PORT("PORT", "7441", "The port for HTTP and the CLI; 0 takes a free one."),
  INSECURE(
      "BOOLEAN",
      "false",
      "Allows an address other than loopback with no tokens, and Raft with no TLS, although anyone"
          + " who can reach it has full access."),
  TOKENS("FILE", "none", "The file of \"entente token\". With it, every request needs a token."),
  TLS_CERT("FILE", "none", "A PEM certificate and its chain, for TLS on both ports."),
  TLS_KEY("FILE", "none", "That certificate's PEM key."),
  TLS_CLIENT_CA("FILE", "none", "Makes clients show a certificate that one of these has signed."),
  NODE("ID", "none", "This node's id in a cluster."),
  CLUSTER(
      "ID=HOST:PORT",
      "none",
      "The Raft address of every node, this one's too, with commas between."),
  RAFT_PORT(
      "PORT",
      "auto",
      "The port that Raft listens on, if a proxy or NAT makes it differ from this node's in"
          + " cluster."),
  CLUSTER_CA(
      "FILE",
      "none",
      "Makes Raft use mutual TLS, and trust every certificate that one of these has signed."),
  CLUSTER_CERT("FILE", "none", "This node's PEM certificate for Raft."),
  CLUSTER_KEY("FILE", "none", "That certificate's PEM key."),
  ELECTION_TIMEOUT(
      "DURATION", "250ms", "The least silence of a leader after which another is elected."),
  MAX_RAFT_LOG("SIZE", "128MiB", "How much the Raft log grows before a snapshot trims it."),
  ALLOW_HOST("NAME", "none", "A name that HTTP clients know this server by. Repeatable."),
  ALLOW_URL("PREFIX", "none", "URLs that branches may call, beside those on loopback. Repeatable."),
  SIGNING_KEY("KEY", "none", "Signs calls to URLs; \"PREFIX KEY\" signs some. Repeatable."),
  CALL_CA(
      "FILE",
      "none",
      "The PEM certificates that HTTPS participants are trusted by, in place of the JVM's."),
  RETENTION("DURATION", "7d", "How long a finished transaction, and so its xid, is remembered."),
  TIMEOUT("DURATION", "60s", "The time until the decision, for plans that give none."),
  CALL_TIMEOUT(
      "DURATION",
      "10s",
      "How long one attempt at a call may take, for branches that give no time."),
  STUCK_AFTER(
      "DURATION",
      "1m",
      "How long phase two, a pivot or a check may take before it is flagged as stuck."),
  RETRY_KIND(
      "KIND",
      "exponential",
      "How the waits between attempts grow: never (one attempt), fixed, linear or exponential."),
  RETRY_INITIAL("DURATION", "100ms", "The wait after a call's first failure."),
  RETRY_MULTIPLIER("NUMBER", "2", "The growth of an exponential wait with each failure."),
  RETRY_MAX("DURATION", "10s", "The cap on the wait between attempts."),
  RETRY_JITTER("NUMBER", "0.2", "The largest share of a wait that chance takes off it."),
  RETRY_MAX_ATTEMPTS("COUNT", "none", "The most attempts at one phase of a branch."),
  RETRY_MAX_ELAPSED("DURATION", "none", "How long one phase of a branch may be retried."),
  HEARTBEAT("DURATION", "2s", "The time between heartbeats; a peer that misses three is dropped."),
  STOP_GRACE("DURATION", "5s", "How long a stop waits for the calls in flight."),
  MIN_FREE_DISK("SIZE", "128MiB", "The free space below which new transactions are refused."),
  MAX_OPEN("COUNT", "200000", "The most transactions that may be open."),
  MAX_OPEN_SIZE("SIZE", "auto", "The memory for open transactions; auto is 35% of the heap."),
  MAX_BUFFER_SIZE(
      "SIZE",
      "auto",
      "The memory for requests, responses and calls on their way; auto is 20% of the heap."),
  STORE_CACHE(
      "SIZE",
      "32MiB",
      "The journal's cache outside the heap. It keeps two files open for each MiB."),
  MAX_QUEUED(
      "COUNT",
      "1000",
      "The Tries and actions that may wait for a participant that has been behind for a second."),
  MAX_CONNECTIONS("COUNT", "4096", "The most connections to each port."),
  MAX_URL_CALLS(
      "COUNT",
      "64",
      "The calls in flight to one host and port before the decision, and as many after it."),
  IDLE_TIMEOUT(
      "DURATION", "60s", "How long an HTTP connection may go without a whole request head."),
  SLOW_CLIENT_TIMEOUT(
      "DURATION", "30s", "How long an HTTP client may take to send a body, or to read a response."),
  MAX_NAME_LENGTH("COUNT", "128", "The longest xid or name, up to 255."),
  MAX_BRANCHES("COUNT", "1000", "The most branches in a transaction."),
  MAX_PAYLOAD("SIZE", "1MiB", "The largest input or result."),
  MAX_REQUEST(
      "SIZE",
      "8MiB",
      "The largest request, and the most that a transaction's inputs and results add up to."),
  MAX_JSON_DEPTH("COUNT", "64", "The deepest nesting of an input or result."),
  LOG_FORMAT("FORMAT", "text", "How the server logs: text or json."),
  LOG_LEVEL("LEVEL", "info", "debug, info, warn or error. Debug logs every record."),
  MAX_LINES_SIZE("SIZE", "256MiB", "The disk for the log lines that services send, up to 4GiB."),
  METRICS(
      "BOOLEAN",
      "true",
      "Whether work is counted and timed, for /metrics, the console's charts and the rollback-rate"
          + " alert."),
  OTLP_ENDPOINT("URL", "none", "An OTLP/HTTP collector to export spans to."),
  OTLP_HEADER("NAME=VALUE", "none", "A header for that collector. Repeatable."),
  TRACE_SAMPLE("NUMBER", "1", "Of the transactions that come with no trace, the share to export."),
  ALERT_WEBHOOK("URL", "none", "Where alerts are posted."),
  ALERT_WAIT("DURATION", "10s", "How long an alert must hold, or be over, before that is posted."),
  ALERT_REPEAT("DURATION", "4h", "How often an alert that goes on is posted again."),
  ALERT_OFF("RULE", "none", "A rule that raises no alert. Repeatable."),
  ALERT_OLD_AFTER("DURATION", "10m", "The age at which an open transaction is old."),
  ALERT_ROLLBACK_RATE("NUMBER", "0.25", "The share of decisions that may be rollbacks."),
  ALERT_CPU("NUMBER", "0.8", "The share of the cores, or of the engine's one, that may be in use."),
  ALERT_WINDOW(
      "DURATION", "2m", "The time over which rollbacks and CPU use are averaged, up to 1h."),
  ALERT_FREE_DISK("SIZE", "1GiB", "The free space below which the disk is low."),
  ALERT_GRACE(
      "DURATION",
      "15s",
      "How long a resource may have no instance, a node no leader, or the engine no answer."),
  CONSOLE_URL("URL", "auto", "The address that alerts link to; auto is this node's own.");

  private final String label;
  private final String fallback;
  private final String description;

  Setting(String label, String fallback, String description) {
    this.label = label;
    this.fallback = fallback;
    this.description = description;
  }

  /** Finds a setting, or refuses the key. */
  public static Setting named(String key) {
    String hint = "; \"entente serve --help\" lists them";
    for (Setting setting : values()) {
      if (setting.key().equals(key)) {
        return setting;
      } else if (letters(setting.key()).equals(letters(key))) {
        hint = "; write " + setting.key();
      }
    }
    throw RefusedException.invalid("unknown setting " + Text.quote(key) + hint);
  }

  private static String letters(String key) {
    return key.toLowerCase(Locale.ROOT).replaceAll("[^a-z]", "");
  }

  /** Whether its flag alone means true. */
  public boolean isSwitch() {
    return this == INSECURE || this == METRICS;
  }

  public String key() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public boolean isList() {
    return switch (this) {
      case CLUSTER, ALLOW_HOST, ALLOW_URL, SIGNING_KEY, OTLP_HEADER, ALERT_OFF -> true;
      default -> false;
    };
  }

  public String variable() {
    return "ENTENTE_" + name();
  }

  /** The kind of value, for help. */
  public String label() {
    return label;
  }

  public String fallback() {
    return fallback;
  }

  public String description() {
    return description;
  }
}
