package io.entente.coordinator.internal.settings;

import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import java.util.Locale;

/**
 * Everything that can be set on a server. The key names the flag, the variable and the YAML key.
 */
public enum Setting {
  DATA(Group.STORAGE, "DIR", "entente-data", "The directory that holds the journal."),
  RETENTION(
      Group.STORAGE,
      "DURATION",
      "7d",
      "How long a finished transaction stays in the journal. After that, its xid can be"
          + " used again."),
  MIN_FREE_DISK(
      Group.STORAGE,
      "SIZE",
      "128MiB",
      "New transactions are refused while the disk has less free space than this."),

  BIND(
      Group.ACCESS,
      "ADDRESS",
      "127.0.0.1",
      "The address that both ports listen on. Any address but loopback needs tokens or"
          + " insecure."),
  PORT(Group.ACCESS, "PORT", "7440", "The port for SDKs. 0 takes a free one."),
  HTTP_PORT(
      Group.ACCESS,
      "PORT",
      "7441",
      "The port for HTTP, the console and the commands. 0 takes a free one."),
  TOKENS(
      Group.ACCESS,
      "FILE",
      "none",
      "The file that \"entente token\" writes. With it, every request needs a token."),
  INSECURE(
      Group.ACCESS,
      "BOOLEAN",
      "false",
      "Allows an address other than loopback with no tokens, and Raft with no TLS. Anyone"
          + " who can reach the coordinator then has full access."),
  TLS_CERT(
      Group.ACCESS,
      "FILE",
      "none",
      "A PEM certificate and its chain, which turn TLS on for both ports."),
  TLS_KEY(Group.ACCESS, "FILE", "none", "The PEM key of tls-cert."),
  TLS_CLIENT_CA(
      Group.ACCESS,
      "FILE",
      "none",
      "Makes every client show a certificate that one of these authorities has signed."),
  ALLOW_HOST(
      Group.ACCESS,
      "NAME",
      "none",
      "A host name by which HTTP clients reach this coordinator. Repeatable."),
  HEARTBEAT(
      Group.ACCESS,
      "DURATION",
      "2s",
      "The time between heartbeats. An SDK that misses three is disconnected."),
  IDLE_TIMEOUT(
      Group.ACCESS,
      "DURATION",
      "60s",
      "How long an HTTP connection may stay open without sending a request."),
  SLOW_CLIENT_TIMEOUT(
      Group.ACCESS,
      "DURATION",
      "30s",
      "How long a client may take to send or to read an HTTP body or a large message."),
  STOP_GRACE(Group.ACCESS, "DURATION", "5s", "How long a stop waits for the calls in flight."),

  TIMEOUT(
      Group.CALLS,
      "DURATION",
      "60s",
      "How long a transaction may stay undecided, unless it sets its own timeout."),
  CALL_TIMEOUT(
      Group.CALLS,
      "DURATION",
      "10s",
      "How long one attempt at a call may take, unless its branch sets a time. A late"
          + " success still counts."),
  STUCK_AFTER(
      Group.CALLS,
      "DURATION",
      "1m",
      "How long a call that cannot be given up, such as a Confirm, may fail before its"
          + " transaction is marked as stuck."),
  RETRY_KIND(
      Group.CALLS,
      "KIND",
      "exponential",
      "How the waits between attempts grow: never (one attempt), fixed, linear or"
          + " exponential."),
  RETRY_INITIAL(Group.CALLS, "DURATION", "100ms", "The wait after a call's first failure."),
  RETRY_MULTIPLIER(
      Group.CALLS,
      "NUMBER",
      "2",
      "The factor by which an exponential wait grows after each failure."),
  RETRY_MAX(Group.CALLS, "DURATION", "10s", "The longest wait between attempts."),
  RETRY_JITTER(
      Group.CALLS,
      "NUMBER",
      "0.2",
      "Each wait is shortened by a random amount, up to this share of it."),
  RETRY_MAX_ATTEMPTS(Group.CALLS, "COUNT", "none", "The most attempts at one phase of a branch."),
  RETRY_MAX_ELAPSED(
      Group.CALLS, "DURATION", "none", "How long one phase of a branch may be retried."),
  ALLOW_URL(
      Group.CALLS,
      "PREFIX",
      "none",
      "A prefix of the URLs that branches may call, beside those on loopback. Repeatable."),
  CALL_CA(
      Group.CALLS,
      "FILE",
      "none",
      "The PEM certificates by which HTTPS participants are trusted, in place of the JVM's."),
  SIGNING_KEY(
      Group.CALLS,
      "KEY",
      "none",
      "A key that signs calls to URLs. \"PREFIX KEY\" signs only the calls under that"
          + " prefix. Repeatable."),

  MAX_OPEN(Group.LIMITS, "COUNT", "200000", "The most transactions that may be open."),
  MAX_OPEN_SIZE(
      Group.LIMITS, "SIZE", "auto", "The memory for open transactions. auto is 35% of the heap."),
  MAX_BUFFER_SIZE(
      Group.LIMITS,
      "SIZE",
      "auto",
      "The memory for requests, responses and calls in transit. auto is 20% of the heap."),
  STORE_CACHE(
      Group.LIMITS,
      "SIZE",
      "32MiB",
      "The size of the journal's cache, outside the heap. Each MiB keeps two files open."),
  MAX_QUEUED(
      Group.LIMITS,
      "COUNT",
      "1000",
      "The most Tries and actions that may wait for a participant that has been behind for"
          + " a second."),
  MAX_CONNECTIONS(Group.LIMITS, "COUNT", "4096", "The most connections to each port."),
  MAX_URL_CALLS(
      Group.LIMITS,
      "COUNT",
      "64",
      "The most calls in flight to one host and port before the decision. As many again may"
          + " follow it."),
  MAX_NAME_LENGTH(Group.LIMITS, "COUNT", "128", "The longest xid or name, up to 255."),
  MAX_BRANCHES(Group.LIMITS, "COUNT", "1000", "The most branches in a transaction."),
  MAX_PAYLOAD(Group.LIMITS, "SIZE", "1MiB", "The largest input or result."),
  MAX_REQUEST(
      Group.LIMITS,
      "SIZE",
      "8MiB",
      "The largest request, and the most that a transaction's inputs and results may add up"
          + " to."),
  MAX_JSON_DEPTH(Group.LIMITS, "COUNT", "64", "The deepest nesting of an input or result."),

  NODE(Group.CLUSTER, "ID", "none", "This node's id in a cluster."),
  CLUSTER(
      Group.CLUSTER,
      "ID=HOST:PORT",
      "none",
      "The id and the Raft address of every node, including this one, with commas between"
          + " them."),
  RAFT_PORT(
      Group.CLUSTER,
      "PORT",
      "auto",
      "The port that Raft listens on, behind a proxy or NAT. auto is this node's port in"
          + " cluster."),
  CLUSTER_CA(
      Group.CLUSTER,
      "FILE",
      "none",
      "Turns mutual TLS on for Raft, which then trusts every certificate that one of these"
          + " authorities has signed."),
  CLUSTER_CERT(Group.CLUSTER, "FILE", "none", "This node's PEM certificate for Raft."),
  CLUSTER_KEY(Group.CLUSTER, "FILE", "none", "The PEM key of cluster-cert."),
  ELECTION_TIMEOUT(
      Group.CLUSTER,
      "DURATION",
      "250ms",
      "A leader that is silent for one to four times this long is replaced. Keep it well"
          + " above a sync plus a round trip, or no calls are sent."),
  MAX_RAFT_LOG(
      Group.CLUSTER,
      "SIZE",
      "128MiB",
      "How much the Raft log grows before a snapshot trims it. It may grow 16 times as much"
          + " while a node catches up."),

  LOG_FORMAT(
      Group.MONITORING, "FORMAT", "text", "The format of the coordinator's log: text or json."),
  LOG_LEVEL(
      Group.MONITORING,
      "LEVEL",
      "info",
      "The lowest level to log: debug, info, warn or error. debug logs every record, which"
          + " is slow."),
  MAX_LINES_SIZE(
      Group.MONITORING,
      "SIZE",
      "256MiB",
      "The disk space for the log lines that services send, up to 4GiB."),
  METRICS(
      Group.MONITORING,
      "BOOLEAN",
      "true",
      "Whether work is counted and timed, for /metrics, the console's charts and the"
          + " rollback-rate alert."),
  OTLP_ENDPOINT(
      Group.MONITORING,
      "URL",
      "none",
      "An OTLP/HTTP collector to export spans to. /v1/traces is added to it."),
  OTLP_HEADER(
      Group.MONITORING, "NAME=VALUE", "none", "A header to send to that collector. Repeatable."),
  TRACE_SAMPLE(
      Group.MONITORING,
      "NUMBER",
      "1",
      "The share of transactions to export, of those that arrive with no trace."),

  ALERT_WEBHOOK(Group.ALERTS, "URL", "none", "The URL to which alerts are posted."),
  CONSOLE_URL(
      Group.ALERTS, "URL", "auto", "The address that alerts link to. auto is this node's own."),
  ALERT_WAIT(
      Group.ALERTS,
      "DURATION",
      "10s",
      "How long an alert's cause must last, or be gone, before that is posted."),
  ALERT_REPEAT(Group.ALERTS, "DURATION", "4h", "How often an alert that goes on is posted again."),
  ALERT_OFF(Group.ALERTS, "RULE", "none", "An alert rule to turn off. Repeatable."),
  ALERT_OLD_AFTER(
      Group.ALERTS, "DURATION", "10m", "The age at which an open transaction raises an alert."),
  ALERT_ROLLBACK_RATE(
      Group.ALERTS, "NUMBER", "0.25", "The share of rollbacks above which an alert is raised."),
  ALERT_CPU(
      Group.ALERTS,
      "NUMBER",
      "0.8",
      "The share of the cores, or of the engine's one core, above which an alert is raised."),
  ALERT_WINDOW(
      Group.ALERTS,
      "DURATION",
      "2m",
      "The time over which rollbacks and CPU use are averaged, up to 1h."),
  ALERT_FREE_DISK(Group.ALERTS, "SIZE", "1GiB", "The free space below which an alert is raised."),
  ALERT_GRACE(
      Group.ALERTS,
      "DURATION",
      "15s",
      "How long a resource may have no instance, a node no leader, or the engine no answer,"
          + " before an alert is raised.");

  /** A heading under which the manual lists settings. */
  public enum Group {
    STORAGE("Storage"),
    ACCESS("Ports and access"),
    CALLS("Transactions and calls"),
    LIMITS("Limits"),
    CLUSTER("Cluster"),
    MONITORING("Monitoring"),
    ALERTS("Alerts");

    private final String title;

    Group(String title) {
      this.title = title;
    }

    public String title() {
      return title;
    }
  }

  private final Group group;
  private final String label;
  private final String fallback;
  private final String description;

  Setting(Group group, String label, String fallback, String description) {
    this.group = group;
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

  public Group group() {
    return group;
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
