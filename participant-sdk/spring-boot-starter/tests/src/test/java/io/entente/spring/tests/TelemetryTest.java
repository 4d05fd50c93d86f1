package io.entente.spring.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.entente.sdk.Barrier;
import io.entente.spring.GlobalTransactional;
import io.entente.spring.TccBranch;
import io.entente.spring.tests.support.Contexts;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SpanProcessor;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Configuration;

class TelemetryTest extends Contexts {
  private static final Logger LOG = LoggerFactory.getLogger(TelemetryTest.class);

  static class Stock {
    @TccBranch("telemetry.hold")
    public void hold() {
      LOG.info("holding");
    }

    public void confirm() {
      LOG.warn("confirming");
    }

    public void cancel() {}
  }

  static class Orders {
    @Autowired Stock stock;

    @GlobalTransactional(xid = "#p0")
    public void place(String xid) {
      stock.hold();
    }
  }

  @Configuration(proxyBeanMethods = false)
  @EnableAutoConfiguration
  static class Everything {}

  private ApplicationContextRunner shop() {
    return withShop(withDatabase());
  }

  private ApplicationContextRunner withShop(ApplicationContextRunner application) {
    return application
        .withBean("ententeBarrier", Barrier.class, Barrier::none)
        .withBean(Stock.class)
        .withBean(Orders.class);
  }

  @Test
  void bootsOwnTracingAndMetricsReachTheHandlers() {
    InMemorySpanExporter exporter = InMemorySpanExporter.create();
    withShop(new ApplicationContextRunner().withUserConfiguration(Everything.class))
        .withPropertyValues(
            "entente.servers=" + coordinator.address(),
            "spring.application.name=test",
            "entente.phase-two-wait=1m",
            "management.tracing.sampling.probability=1")
        .withBean(SpanProcessor.class, () -> SimpleSpanProcessor.create(exporter))
        .run(
            context -> {
              Observation.createNotStarted("request", context.getBean(ObservationRegistry.class))
                  .observe(() -> context.getBean(Orders.class).place("traced"));
              Map<String, SpanData> spans =
                  exporter.getFinishedSpanItems().stream()
                      .collect(Collectors.toMap(SpanData::getName, span -> span));
              String request = spans.get("request").getSpanId();
              assertThat(spans.get("try telemetry.hold").getParentSpanId()).isEqualTo(request);
              assertThat(spans.get("confirm telemetry.hold").getParentSpanId()).isEqualTo(request);
              assertThat(placed(context)).isOne();
            });
  }

  private static long placed(ApplicationContext context) {
    return context
        .getBean(MeterRegistry.class)
        .get("entente.sdk.transactions")
        .tags("client", "test", "method", "Orders.place", "outcome", "committed")
        .timer()
        .count();
  }

  @Test
  void aRegistryBeanIsEnoughEvenWhereBeansAreLazy() {
    shop()
        .withBean(SimpleMeterRegistry.class, () -> new SimpleMeterRegistry())
        .withInitializer(
            context ->
                context.addBeanFactoryPostProcessor(
                    new LazyInitializationBeanFactoryPostProcessor()))
        .run(
            context -> {
              context.getBean(Orders.class).place("lazy");
              assertThat(placed(context)).isOne();
            });
  }

  @Test
  void withoutTheLibrariesOrTheSettingThereIsNone() {
    application()
        .withClassLoader(new FilteredClassLoader(MeterRegistry.class, OpenTelemetry.class))
        .run(
            context ->
                assertThat(context)
                    .doesNotHaveBean("ententeMetrics")
                    .doesNotHaveBean("ententeTraces")
                    .doesNotHaveBean("ententeLogs"));
  }

  @Test
  void linesGoToTheCoordinatorAsTheSettingsSay() {
    shop()
        .withPropertyValues("entente.logs.enabled=true", "entente.logs.level=warn")
        .run(
            context -> {
              context.getBean(Orders.class).place("logged");
              await().atMost(Duration.ofMinutes(1)).until(() -> lines().contains("confirming"));
              assertThat(lines()).doesNotContain("holding");
            });
  }

  private String lines() throws Exception {
    try (InputStream body =
        coordinator
            .httpAddress()
            .resolve("/v1/lines?xid=logged&application=test")
            .toURL()
            .openStream()) {
      return new String(body.readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  @Test
  void aSampleOutOfRangeStopsTheStart() {
    failsWith(
        application().withPropertyValues("entente.logs.enabled=true", "entente.logs.sample=50"),
        "under entente.logs, sample must be between 0 and 1");
  }
}
