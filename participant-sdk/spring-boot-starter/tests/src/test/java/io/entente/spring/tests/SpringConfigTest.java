package io.entente.spring.tests;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.entente.coordinator.internal.api.access.TokenFile;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.sdk.Entente;
import io.entente.spring.ConfigChangedEvent;
import io.entente.spring.internal.config.EntenteAutoConfiguration;
import io.entente.spring.tests.support.Contexts;
import io.entente.spring.tests.support.OperatorClient;
import io.entente.testkit.TestCoordinator;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Instant;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyCaching;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.core.env.Environment;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

class SpringConfigTest extends Contexts {
  private Path folder;
  private Set<Thread> earlier;

  @ConfigurationProperties("shop")
  record Shop(String fee) {}

  @ImportAutoConfiguration({EntenteAutoConfiguration.class, SslAutoConfiguration.class})
  @EnableConfigurationProperties(Shop.class)
  static class Application {
    final BlockingQueue<ConfigChangedEvent> events = new LinkedBlockingQueue<>();

    @Value("${shop.fee:none}")
    String fee;

    @Bean
    @ConditionalOnProperty("shop.sale")
    String sale() {
      return "on";
    }

    @EventListener
    void changed(ConfigChangedEvent event) {
      events.add(event);
    }

    @EventListener
    void refreshed(ContextRefreshedEvent event) {
      if (event.getApplicationContext().getEnvironment().containsProperty("fails")) {
        throw new IllegalStateException("on purpose");
      }
    }
  }

  @BeforeEach
  void prepare(@TempDir Path made) {
    folder = made;
    earlier = new HashSet<>(Thread.getAllStackTraces().keySet());
  }

  @AfterEach
  void noClientIsLeft() {
    await()
        .untilAsserted(
            () ->
                assertThat(Thread.getAllStackTraces().keySet())
                    .filteredOn(thread -> !earlier.contains(thread))
                    .extracting(Thread::getName)
                    .noneMatch(name -> name.matches("entente-(link|worker|config).*")));
  }

  private ConfigurableApplicationContext start(String name, String imports, String... arguments)
      throws Exception {
    Files.write(
        folder.resolve("application.properties"),
        List.of(
            "spring.application.name=" + name,
            "spring.config.import=" + imports,
            "spring.main.banner-mode=off",
            "entente.servers=" + coordinator.address(),
            "shop.fee=file"));
    StandardEnvironment environment = new StandardEnvironment();
    String variables = StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;
    environment
        .getPropertySources()
        .replace(
            variables,
            new SystemEnvironmentPropertySource(variables, Map.of("BY_VARIABLE", "variable")));
    SpringApplication application = new SpringApplication(Application.class);
    application.setWebApplicationType(WebApplicationType.NONE);
    application.setEnvironment(environment);
    return application.run(
        Stream.concat(Stream.of("spring.config.location=" + folder.toUri()), Stream.of(arguments))
            .map(argument -> "--" + argument)
            .toArray(String[]::new));
  }

  private static ConfigChangedEvent next(ConfigurableApplicationContext context) throws Exception {
    ConfigChangedEvent event = context.getBean(Application.class).events.poll(30, SECONDS);
    assertThat(event).isNotNull();
    return event;
  }

  @Test
  void theValuesComeEarlyAndBetweenFilesAndVariables() throws Exception {
    OperatorClient operator = new OperatorClient(coordinator);
    operator.configure("shared", "{'shop.fee': 'shared', 'by.shared': 'shared'}");
    operator.configure(
        "early",
        "{'shop.fee': 'own', 'shop.sale': 'true', 'by.variable': 'own', 'by.argument': 'own'}");
    Files.writeString(folder.resolve("application-live.properties"), "shop.fee=profile");
    try (var context =
        start(
            "early",
            "entente:shared,entente:,optional:entente:empty",
            "spring.profiles.active=live",
            "by.argument=argument")) {
      assertThat(context.getBean(Application.class).fee).isEqualTo("own");
      assertThat(context.getBean(Shop.class).fee()).isEqualTo("own");
      assertThat(context.containsBean("sale")).isTrue();
      for (String by : List.of("shared", "variable", "argument")) {
        assertThat(context.getEnvironment().getProperty("by." + by)).isEqualTo(by);
      }
    }
  }

  @Test
  void aNewVersionReachesTheEnvironmentAndListeners() throws Exception {
    OperatorClient operator = new OperatorClient(coordinator);
    operator.configure("live", "{'shop.fee': '1', 'shop.same': 's', 'shop.size': '1'}");
    try (var context = start("live", "entente:", "spring.main.lazy-initialization=true")) {
      Environment environment = context.getEnvironment();
      ConfigurationPropertyCaching.get(environment).enable();
      Binder binder = Binder.get(environment);
      Bindable<Map<String, String>> map = Bindable.mapOf(String.class, String.class);
      assertThat(binder.bind("shop", map).get()).hasSize(3);
      assertThat(context.getBean(Application.class).fee).isEqualTo("1");

      operator.configure("live", "{'shop.same': 's', 'shop.size': '2', 'shop.newKey': 'n'}");
      ConfigChangedEvent event = next(context);
      assertThat(event.name()).isEqualTo("live");
      assertThat(event.version()).isEqualTo(2);
      assertThat(event.keys()).containsExactly("shop.fee", "shop.newKey", "shop.size");
      assertThat(environment.getProperty("shop.new-key")).isEqualTo("n");
      assertThat(binder.bind("shop", map).get())
          .isEqualTo(Map.of("fee", "file", "same", "s", "size", "2", "newKey", "n"));
      assertThat(context.getBean(Application.class).fee).isEqualTo("1");
    }
  }

  @Test
  void withTheCoordinatorAwayItNeedsACopyOrAnOptionalImport() throws Exception {
    new OperatorClient(coordinator).configure("away", "{'shop.fee': 'saved'}");
    String copies = "entente.config-folder=" + folder.resolve("copies");
    String hurried = "entente.patience=200ms";
    try (var running = start("away", "entente:", copies)) {
      coordinator.stop();
      await().until(() -> !running.getBean(Entente.class).isConnected());
      assertThat(running.getEnvironment().getProperty("shop.fee")).isEqualTo("saved");
      assertThatThrownBy(() -> start("away", "entente:", hurried))
          .hasMessageContainingAll("\"away\"", "cannot reach the coordinator", "optional:entente:");
      start("away", "optional:entente:", hurried).close();
      try (var copied = start("away", "entente:", copies);
          var without = start("away", "optional:entente:", hurried)) {
        assertThat(copied.getBean(Application.class).fee).isEqualTo("saved");
        assertThat(without.getBean(Application.class).fee).isEqualTo("file");

        coordinator.restart();
        new OperatorClient(coordinator).configure("away", "{'shop.fee': 'back'}");
        for (var context : List.of(running, copied, without)) {
          assertThat(next(context).keys()).containsExactly("shop.fee");
          await().until(() -> "back".equals(context.getEnvironment().getProperty("shop.fee")));
        }
      }
    } finally {
      coordinator.restart();
    }
  }

  @Test
  void anEmbeddedCoordinatorIsFollowedAndSavesNoCopy() throws Exception {
    Path copies = folder.resolve("copies");
    try (var context =
        start("own", "entente:", "entente.embedded=true", "entente.config-folder=" + copies)) {
      new OperatorClient(context.getBean(TestCoordinator.class))
          .configure("own", "{'shop.fee': '2'}");
      next(context);
      assertThat(context.getEnvironment().getProperty("shop.fee")).isEqualTo("2");
      assertThat(copies).doesNotExist();
    }
  }

  @Test
  void aStartThatFailsSaysWhyAndLeavesNothing() throws Exception {
    new OperatorClient(coordinator).configure("moving", "{'entente.token': 'other'}");
    assertThatThrownBy(() -> start("moving", "entente:")).hasMessageContaining("how it connects");
    assertThatThrownBy(() -> start("a", "entente:", "fails=true")).hasMessage("on purpose");
    assertThatThrownBy(() -> start("a", "optional:entente:no such"))
        .hasMessageContaining("cannot import the configuration \"no such\"");
    assertThatThrownBy(() -> start("a", "entente:", "entente.servers="))
        .hasMessageContaining("set entente.servers");
    assertThatThrownBy(() -> start("a", "entente:", "entente.ssl-bundle=coded"))
        .hasMessageContaining("under spring.ssl.bundle");
  }

  @Test
  void withNoImportNothingFollows() {
    application().run(context -> assertThat(context).doesNotHaveBean("ententeConfigFollower"));
  }

  @Test
  void itConnectsWithAProfilesServersTokenAndTls() throws Exception {
    makeCertificate();
    Path tokens = folder.resolve("tokens.json");
    String token =
        new TokenFile(tokens)
            .create("safe", Map.of(Principal.Role.PARTICIPANT, List.of("safe.*")), Instant.now());
    try (TestCoordinator guarded =
        TestCoordinator.start(
            Map.of(
                "tokens", tokens.toString(),
                "tls-cert", folder.resolve("server.crt").toString(),
                "tls-key", folder.resolve("server.key").toString()))) {
      Files.write(
          folder.resolve("application-safe.properties"),
          List.of(
              "entente.servers=" + guarded.address(),
              "entente.token=" + token,
              "entente.ssl-bundle=pem",
              "spring.ssl.bundle.pem.pem.truststore.certificate="
                  + folder.resolve("server.crt").toUri(),
              "spring.ssl.bundle.jks.jks.truststore.location="
                  + folder.resolve("server.p12").toUri(),
              "spring.ssl.bundle.jks.jks.truststore.password=secret"));
      String profile = "spring.profiles.active=safe";
      String copies = "entente.config-folder=" + folder.resolve("copies");
      try (var context = start("safe", "entente:", profile, copies)) {
        await().until(context.getBean(Entente.class)::isConnected);
      }
      assertThatThrownBy(
              () -> start("safe", "optional:entente:other", profile, "entente.ssl-bundle=jks"))
          .hasMessageContainingAll("cannot import", "other.config");
      assertThatThrownBy(() -> start("safe", "optional:entente:", profile, "entente.token=wrong"))
          .hasMessageContainingAll("cannot import", "token");
      assertThatThrownBy(() -> start("safe", "entente:", profile, copies, "entente.token=wrong"))
          .hasMessageContainingAll("cannot import", "token");
    }
  }

  private void makeCertificate() throws Exception {
    String command =
        "-genkeypair -keyalg EC -alias server -dname CN=server -ext san=ip:127.0.0.1"
            + " -keystore server.p12 -storepass secret";
    Path keytool = Path.of(System.getProperty("java.home"), "bin", "keytool");
    Process making =
        new ProcessBuilder(
                Stream.concat(Stream.of(keytool.toString()), Stream.of(command.split(" ")))
                    .toList())
            .directory(folder.toFile())
            .start();
    assertThat(making.waitFor()).isZero();
    char[] password = "secret".toCharArray();
    KeyStore keys = KeyStore.getInstance(folder.resolve("server.p12").toFile(), password);
    writePem("server.crt", "CERTIFICATE", keys.getCertificate("server").getEncoded());
    writePem("server.key", "PRIVATE KEY", keys.getKey("server", password).getEncoded());
  }

  private void writePem(String name, String label, byte[] bytes) throws Exception {
    Files.write(
        folder.resolve(name),
        List.of(
            "-----BEGIN " + label + "-----",
            Base64.getMimeEncoder().encodeToString(bytes),
            "-----END " + label + "-----"));
  }
}
