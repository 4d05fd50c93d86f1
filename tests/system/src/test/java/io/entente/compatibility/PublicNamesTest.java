package io.entente.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.coordinator.internal.server.launch.Main;
import io.entente.coordinator.internal.settings.Setting;
import io.entente.micrometer.EntenteMetrics;
import io.entente.openapi.OpenApiGenerator;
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
import java.io.StringWriter;
import java.io.Writer;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** Holds the names that programs rely on to the lists in tests/compatibility. */
class PublicNamesTest {
  private static final Path ROOT = Path.of("../..");
  private static final boolean RECORD = Boolean.getBoolean("compatibility.record");

  private final NameList names = new NameList();

  private void hold(String list) throws IOException {
    names.holdTo(ROOT.resolve("tests/compatibility/" + list), RECORD);
  }

  @Test
  void classesAndMethods() throws IOException {
    try (Stream<Path> sdk = Files.list(ROOT.resolve("participant-sdk"))) {
      Stream.concat(sdk, Stream.of(ROOT.resolve("protocol")))
          .filter(module -> Files.exists(module.resolve("src/main/java")))
          .forEach(this::addTypes);
    }
    hold("java.txt");
  }

  private void addTypes(Path module) {
    Path classes = module.resolve("target/classes");
    for (JavaClass type : new ClassFileImporter().importPath(classes)) {
      if (isOffered(type)) {
        StringWriter text = new StringWriter();
        PrintWriter out = new PrintWriter(text);
        assertThat(
                ToolProvider.findFirst("javap")
                    .orElseThrow()
                    .run(out, out, "-protected", "-cp", classes.toString(), type.getName()))
            .as("%s", text)
            .isZero();
        names.add(type.getName(), module.getFileName().toString());
        text.toString()
            .lines()
            .filter(line -> line.matches(" *(public|protected).*"))
            .filter(
                line ->
                    !line.matches(
                            ".* (equals|hashCode|toString|values|valueOf)\\((java.lang.\\w+)?\\);")
                        || type.isRecord() && line.contains(" values("))
            .map(line -> line.replaceAll("\\b([a-z]\\w*\\.)+(?=[A-Z])|^ *(public )?|;$| \\{$", ""))
            .forEach(line -> names.add(type.getName() + ": " + line));
      }
    }
  }

  private static boolean isOffered(JavaClass type) {
    return !type.getPackageName().contains(".internal")
        && type.getModifiers().contains(JavaModifier.PUBLIC)
        && type.getEnclosingClass().map(PublicNamesTest::isOffered).orElse(true);
  }

  @Test
  void commandsAndFlags() throws Exception {
    PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
    Method tree = Main.class.getDeclaredMethod("commands", Map.class, Terminal.class);
    tree.setAccessible(true);
    addCommand(
        "entente",
        ((CommandLine) tree.invoke(null, Map.of(), new Terminal(nowhere, nowhere, false)))
            .getCommandSpec());
    hold("commands.txt");
  }

  private void addCommand(String name, CommandSpec command) {
    names.add(name, command.optionsMap().keySet().toArray(String[]::new));
    command.positionalParameters().forEach(each -> names.add(name, "$" + (each.index().min() + 1)));
    command
        .subcommands()
        .forEach((word, below) -> addCommand(name + " " + word, below.getCommandSpec()));
  }

  @Test
  void settings() throws IOException {
    Stream.of(Setting.values()).forEach(setting -> names.add(setting.key(), setting.variable()));
    // Programs find a server, and a server finds its data, by these. Other defaults may be tuned.
    Stream.of(Setting.DATA, Setting.BIND, Setting.PORT, Setting.HTTP_PORT)
        .forEach(setting -> names.add(setting.key(), "default:" + setting.fallback()));
    Path starter = ROOT.resolve("participant-sdk/spring-boot-starter/target/classes");
    for (JsonNode property :
        new ObjectMapper()
            .readTree(starter.resolve("META-INF/spring-configuration-metadata.json").toFile())
            .get("properties")) {
      names.add(
          property.get("name").asText(),
          property.path("type").asText(),
          "default:" + property.path("defaultValue").asText("none"));
    }
    hold("settings.txt");
  }

  @Test
  void routesAndTheirDescription(@TempDir Path data) throws IOException {
    OpenApiGenerator generator = new OpenApiGenerator(data);
    JsonNode api = generator.description();
    api.get("paths")
        .forEachEntry(
            (path, methods) ->
                methods.forEachEntry(
                    (method, operation) -> addRoute(method + " " + path, operation)));
    api.at("/components/schemas").forEachEntry((name, schema) -> addFields(name, "", schema));
    hold("http.txt");

    Path file =
        ROOT.resolve("coordinator/src/main/resources")
            .resolve("io/entente/coordinator/internal/api/http/routes/openapi.yaml");
    if (RECORD) {
      Files.writeString(file, generator.yaml());
    }
    assertThat(file).as("tests/compatibility/record writes it anew").hasContent(generator.yaml());
  }

  private void addRoute(String route, JsonNode operation) {
    names.add(route, operation.get("operationId").asText() + "()");
    operation
        .path("parameters")
        .forEach(each -> addFields(route, "?" + each.get("name").asText(), each.get("schema")));
    addFields(route, "body", operation.at("/requestBody/content/application~1json/schema"));
    operation
        .get("responses")
        .forEachEntry(
            (status, answer) ->
                addFields(route, status, answer.at("/content/application~1json/schema")));
  }

  private void addFields(String subject, String path, JsonNode schema) {
    schema
        .path("properties")
        .forEachEntry((name, field) -> addFields(subject, path + "." + name, field));
    schema.path("enum").forEach(value -> names.add(subject, path + "=" + value.asText()));
    schema.path("anyOf").forEach(each -> addFields(subject, path, each));
    Stream.of("items", "additionalProperties")
        .filter(schema::has)
        .forEach(inner -> addFields(subject, path + "[]", schema.get(inner)));
    String type =
        schema
            .path(schema.has("$ref") ? "$ref" : "type")
            .toString()
            .replaceAll(".*/|[\\[\\]\"]", "");
    if (!schema.isMissingNode()
        && !schema.has("enum")
        && !schema.has("anyOf")
        && !type.matches("object|array")) {
      names.add(subject, path + ":" + (type.isEmpty() ? "any" : type));
    }
  }

  @Test
  void metrics() throws IOException {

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
        addScrape(new String(in.readAllBytes(), UTF_8));
      }
    }
    for (Meter meter : meters) {
      Meter.Id id = meter.getId();
      names.add(id.getName(), "(" + id.getType().name().toLowerCase(Locale.ROOT) + ")");
      id.getTags().forEach(tag -> names.add(id.getName(), tag.getKey()));
    }
    hold("metrics.txt");
  }

  private void addScrape(String scrape) {
    Pattern.compile("(?m)^# TYPE (entente_\\w+) (\\w+)$")
        .matcher(scrape)
        .results()
        .forEach(type -> names.add(type.group(1), "(" + type.group(2) + ")"));
    Pattern label = Pattern.compile("(\\w+)=\"[^\"]*\"");
    Pattern.compile("(?m)^(entente_\\w+)\\{(.*)} ")
        .matcher(scrape)
        .results()
        .forEach(
            series ->
                label
                    .matcher(series.group(2))
                    .results()
                    .forEach(each -> names.add(series.group(1), each.group(1))));
  }
}
