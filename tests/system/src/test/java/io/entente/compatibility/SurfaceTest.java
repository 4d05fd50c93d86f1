package io.entente.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.server.launch.Main;
import io.entente.coordinator.internal.settings.Setting;
import io.entente.micrometer.EntenteMetrics;
import io.entente.protocol.internal.wire.MessageTags;
import io.entente.sdk.Barrier;
import io.entente.sdk.Entente;
import io.entente.sdk.Resource;
import io.entente.testkit.TestCoordinator;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.xml.sax.InputSource;
import picocli.CommandLine;

/** Holds the product to the lists in tests/compatibility. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SurfaceTest {
  private static final Path ROOT = Path.of("../..");

  private final List<String> undocumented = new ArrayList<>();
  private JavaFacts java;

  private static void hold(Facts facts, String list) throws IOException {
    assertThat(facts.lines()).isNotEmpty();
    facts.holdTo(
        ROOT.resolve("tests/compatibility/" + list), Boolean.getBoolean("compatibility.record"));
  }

  @BeforeAll
  void readTheLibraries() throws Exception {
    try (JavaFacts all = new JavaFacts(System.getProperty("java.class.path"));
        Stream<Path> sdk = Files.list(ROOT.resolve("participant-sdk"))) {
      for (Path module : Stream.concat(sdk, Stream.of(ROOT.resolve("protocol"))).toList()) {
        if (Files.exists(module.resolve("src/main/java"))) {
          Sources sources = new Sources(module.resolve("src/main/java"));
          InputSource pom = new InputSource(module.resolve("pom.xml").toUri().toString());
          all.add(
              XPathFactory.newInstance()
                  .newXPath()
                  .evaluate("/*/*[local-name()='artifactId']", pom),
              sources);
          undocumented.addAll(sources.undocumented());
        }
      }
      java = all;
    }
  }

  @Test
  void classesAndMethods() throws IOException {
    hold(java.facts, "java.txt");
  }

  @Test
  void everyPublicTypeHasJavadoc() {
    assertThat(undocumented).isEmpty();
  }

  @Test
  void noPublicSignatureNamesAnInternalType() {
    assertThat(String.join("\n", java.leaks())).isEmpty();
  }

  @Test
  void commandsAndFlags() throws Exception {
    PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
    Terminal terminal = new Terminal(nowhere, nowhere, false);
    Method tree = Main.class.getDeclaredMethod("commands", Map.class, Terminal.class);
    tree.setAccessible(true);
    CommandLine command = (CommandLine) tree.invoke(null, Map.of(), terminal);
    hold(CommandFacts.of(command), "commands.txt");
  }

  @Test
  void settings() throws IOException {
    Facts facts = new Facts();
    for (Setting setting : Setting.values()) {
      facts.add(setting.key(), "takes " + setting.label());
      facts.add(setting.key(), "is also " + setting.variable());
      if (setting.isList()) {
        facts.add(setting.key(), "may be a list");
      }
    }
    // Programs find a server, and a server finds its data, by these. Other defaults may be tuned.
    Stream.of(Setting.DATA, Setting.BIND, Setting.PORT, Setting.HTTP_PORT)
        .forEach(setting -> facts.add(setting.key(), "defaults to " + setting.fallback()));
    hold(facts, "settings.txt");
  }

  @Test
  void routes() throws IOException {
    try (InputStream in =
        Route.class.getResourceAsStream(
            "/io/entente/coordinator/internal/api/http/routes/openapi.yaml")) {
      hold(HttpFacts.of(new YAMLMapper().readTree(in)), "http.txt");
    }
  }

  @Test
  void wireMessages() throws IOException {
    Facts facts = new Facts();
    RecordFacts.add(facts, "message", MessageTags.codec());
    hold(facts, "wire.txt");
  }

  @Test
  void storedRecords() throws IOException {
    Facts facts = new Facts();
    RecordFacts.add(facts, "event", Codecs.events());
    RecordFacts.add(facts, "fact", Codecs.facts());
    RecordFacts.add(facts, "raft entry", Codecs.raftEntries());
    RecordFacts.add(facts, "replica state", Codecs.replicaStates());
    hold(facts, "journal.txt");
  }

  @Test
  void springProperties() throws IOException {
    Path metadata =
        ROOT.resolve("participant-sdk/spring-boot-starter/target/classes")
            .resolve("META-INF/spring-configuration-metadata.json");
    Facts facts = new Facts();
    NameFacts.addProperties(facts, new ObjectMapper().readTree(metadata.toFile()));
    hold(facts, "spring.txt");
  }

  @Test
  void metrics() throws IOException {
    Facts facts = new Facts();
    List<Meter> meters = new CopyOnWriteArrayList<>();
    MeterRegistry registry = new SimpleMeterRegistry();
    registry.config().onMeterAdded(meters::add);
    try (TestCoordinator coordinator = TestCoordinator.start();
        Entente entente =
            Entente.builder(coordinator.address(), "shop")
                .phaseTwoWait(Duration.ofMinutes(1))
                .connect()) {
      Resource<String, String> echo = Resource.of("echo", String.class, String.class);
      entente.addTelemetry(EntenteMetrics.of(registry));
      entente.serve(echo, (branch, text) -> text, Barrier.none());
      entente.saga("x").afterCommit("a", echo, "").run();
      try (InputStream in = coordinator.httpAddress().resolve("/metrics").toURL().openStream()) {
        NameFacts.addScrape(facts, new String(in.readAllBytes(), UTF_8));
      }
    }
    meters.forEach(meter -> NameFacts.addMeter(facts, meter.getId()));
    hold(facts, "metrics.txt");
  }
}
