package io.entente.spring.internal.config;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.entente.sdk.Entente;
import io.entente.spring.internal.advice.Meters;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/** Records in each registry that Boot binds it to. */
final class MicrometerMeters implements Meters, MeterBinder {
  private final Supplier<Entente> client;
  private final List<MeterRegistry> registries = new CopyOnWriteArrayList<>();

  MicrometerMeters(Supplier<Entente> client) {
    this.client = client;
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    registries.add(registry);
    Gauge.builder("entente.connected", () -> client.get().isConnected() ? 1 : 0)
        .description("1 while the coordinator is connected")
        .register(registry);
  }

  @Override
  public void record(String timer, long nanos, String... tags) {
    registries.forEach(registry -> registry.timer(timer, tags).record(nanos, NANOSECONDS));
  }
}
