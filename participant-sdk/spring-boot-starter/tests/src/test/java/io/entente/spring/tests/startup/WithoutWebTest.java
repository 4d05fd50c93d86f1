package io.entente.spring.tests.startup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.entente.sdk.Entente;
import io.entente.spring.GlobalTransactional;
import io.entente.spring.internal.config.EntenteAutoConfiguration;
import io.entente.testkit.TestCoordinator;
import java.io.File;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/**
 * A worker that has only Boot's core, so that every class of the web and of the ORMs is missing.
 */
class WithoutWebTest {
  private static final Pattern MISSING =
      Pattern.compile(
          ".*[/\\\\](spring-(web|orm|data|cloud|security)|feign|reactor|hibernate|mybatis|tomcat|jakarta\\.(servlet|persistence))[^/\\\\]*\\.jar");

  static class Worker {
    @Autowired Entente entente;

    @GlobalTransactional
    public String work() {
      return "inside: " + entente.currentTransaction().isPresent();
    }

    public static void main(String[] arguments) {
      try (AnnotationConfigApplicationContext spring =
          new AnnotationConfigApplicationContext(Worker.class, EntenteAutoConfiguration.class)) {
        System.out.println(spring.getBean(Worker.class).work());
      }
    }
  }

  @Test
  void itStartsAndRunsATransaction() throws Exception {
    String classPath =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> !MISSING.matcher(entry).matches())
            .collect(Collectors.joining(File.pathSeparator));
    assertThat(classPath).doesNotContain("spring-web-");
    try (TestCoordinator coordinator = TestCoordinator.start()) {
      Process worker =
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                  "-XX:TieredStopAtLevel=1",
                  "-Dentente.application=worker",
                  "-Dentente.servers=" + coordinator.address(),
                  "-cp",
                  classPath,
                  Worker.class.getName())
              .redirectErrorStream(true)
              .start();
      assertThat(new String(worker.getInputStream().readAllBytes(), UTF_8))
          .contains("inside: true");
      assertThat(worker.waitFor()).isZero();
    }
  }
}
