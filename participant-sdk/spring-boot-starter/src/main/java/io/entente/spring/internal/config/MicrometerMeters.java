package io.entente.spring.internal.config;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.entente.sdk.Entente;
import io.entente.spring.internal.advice.Meters;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Records in each registry that Boot binds it to. */
final class MicrometerMeters implements Meters, MeterBinder {
  private final Supplier<Entente> client;

  /** By registry, the timers that it has given: asking it sorts and hashes the tags each time. */
  private final Map<MeterRegistry, Map<Key, Timer>> registries = new ConcurrentHashMap<>();

  private record Key(String name, List<String> tags) {}

  MicrometerMeters(Supplier<Entente> client) {
    this.client = client;
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    registries.put(registry, new ConcurrentHashMap<>());
    Gauge.builder("entente.connected", () -> client.get().isConnected() ? 1 : 0)
        .description("1 while the coordinator is connected")
        .register(registry);
  }

  @Override
  public void record(String timer, long nanos, String... tags) {
    Key key = new Key(timer, Arrays.asList(tags));
    registries.forEach(
        (registry, timers) ->
            timers
                .computeIfAbsent(key, absent -> registry.timer(timer, tags))
                .record(nanos, NANOSECONDS));
  }
}
