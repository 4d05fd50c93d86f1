package io.entente.micrometer;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.plan.Mode;
import io.entente.protocol.internal.plan.Phase;
import io.entente.protocol.internal.plan.Plan;
import io.entente.sdk.internal.BoundedExecutor;
import io.entente.sdk.internal.connection.CoordinatorLink;
import io.entente.sdk.internal.telemetry.ClientObserver;
import io.entente.sdk.internal.telemetry.ObservedClient;
import io.entente.sdk.internal.telemetry.ReportedOutcome;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/**
 * One client's meters. Asking a registry for a timer sorts and hashes its tags, so each is asked
 * for once, when it is first needed, and then kept in a slot.
 */
@SuppressWarnings("EnumOrdinal") // The slots never leave this process.
final class MetricsObserver implements ClientObserver {
  /** A label is the user's to choose, so its values need a bound here. */
  private static final int MAX_METHODS = 200;

  private static final int OPEN = Mode.values().length;
  private static final int ENDINGS = ReportedOutcome.values().length;
  private static final int PHASES = Phase.values().length;
  private static final int RESULTS = Result.values().length;

  private final MeterRegistry registry;
  private final Tags tags;
  private final Map<String, AtomicReferenceArray<Timer>> byMethod = new ConcurrentHashMap<>();
  private final Map<String, AtomicReferenceArray<Timer>> byResource = new ConcurrentHashMap<>();

  /** Those that read the client, and would keep a later one of its name from being read. */
  private final Set<Meter> readers = ConcurrentHashMap.newKeySet();

  MetricsObserver(MeterRegistry registry, ObservedClient client) {
    this.registry = registry;
    tags = Tags.of("client", client.application());
    CoordinatorLink link = client.link();
    gauge(
        "connected",
        "1 while the coordinator is connected",
        tags,
        () -> link.isConnected() ? 1 : 0);
    gauge("requests.pending", "Requests that have no response yet", tags, link::inFlight);
    counter(
        "reconnects", "Connections made after the first", tags, link, CoordinatorLink::reconnects);
    String lines = "Log lines for the coordinator";
    counter(
        "log.lines", lines, tags.and("outcome", "sent"), client.linesSent(), Number::doubleValue);
    counter(
        "log.lines",
        lines,
        tags.and("outcome", "dropped"),
        client.linesDropped(),
        Number::doubleValue);
  }

  @Override
  public void serves(String resource, BoundedExecutor forward, BoundedExecutor phaseTwo) {
    gauges(forward, tags.and("resource", resource, "lane", "forward"));
    gauges(phaseTwo, tags.and("resource", resource, "lane", "phase_two"));
  }

  private void gauges(BoundedExecutor bounded, Tags own) {
    gauge("calls.queued", "Calls that wait for a thread", own, bounded::queued);
    gauge("calls.running", "Calls that handlers are running", own, bounded::running);
  }

  @Override
  public Watch began(Invocation call, boolean byCaller) {
    long start = System.nanoTime();
    return (result, answer, thrown) ->
        timer(call, result).record(System.nanoTime() - start, NANOSECONDS);
  }

  private Timer timer(Invocation call, Result result) {
    AtomicReferenceArray<Timer> slots = slots(byResource, call.resource(), PHASES * RESULTS);
    int slot = call.phase().ordinal() * RESULTS + result.ordinal();
    if (slots.get(slot) == null) {
      slots.set(
          slot,
          timer(
              "calls",
              "Attempts that handlers have run, with their barriers",
              tags.and(
                  "resource", call.resource(), "phase", call.phaseKey(), "outcome", word(result))));
    }
    return slots.get(slot);
  }

  @Override
  public void ended(Plan plan, ReportedOutcome ending, long nanos) {
    String label = plan.labels().getOrDefault("method", "none");
    String method = byMethod.size() < MAX_METHODS || byMethod.containsKey(label) ? label : "other";
    AtomicReferenceArray<Timer> slots = slots(byMethod, method, (OPEN + 1) * ENDINGS);
    boolean open = plan.open() && plan.mode() != Mode.MESSAGE;
    int slot = (open ? OPEN : plan.mode().ordinal()) * ENDINGS + ending.ordinal();
    if (slots.get(slot) == null) {
      slots.set(
          slot,
          timer(
              "transactions",
              "Transactions that this client has initiated, as their callers saw them",
              tags.and(
                  "mode",
                  open ? "open" : word(plan.mode()),
                  "method",
                  method,
                  "outcome",
                  word(ending))));
    }
    slots.get(slot).record(nanos, NANOSECONDS);
  }

  /** Looks first, since computeIfAbsent locks for a name that shares its bucket with another. */
  private static AtomicReferenceArray<Timer> slots(
      Map<String, AtomicReferenceArray<Timer>> all, String name, int size) {
    AtomicReferenceArray<Timer> known = all.get(name);
    return known != null
        ? known
        : all.computeIfAbsent(name, absent -> new AtomicReferenceArray<>(size));
  }

  @Override
  public void close() {
    readers.forEach(registry::remove);
  }

  private Timer timer(String name, String description, Tags own) {
    return Timer.builder("entente.sdk." + name)
        .description(description)
        .tags(own)
        .register(registry);
  }

  private void gauge(String name, String description, Tags own, Supplier<Number> value) {
    readers.add(
        Gauge.builder("entente.sdk." + name, value)
            .description(description)
            .tags(own)
            .register(registry));
  }

  private <T> void counter(
      String name, String description, Tags own, T source, ToDoubleFunction<T> count) {
    readers.add(
        FunctionCounter.builder("entente.sdk." + name, source, count)
            .description(description)
            .tags(own)
            .register(registry));
  }

  private static String word(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }
}
