package io.entente.spring.tests.startup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.sdk.Entente;
import io.entente.sdk.OutcomeUnknownException;
import io.entente.spring.GlobalTransactional;
import io.entente.spring.TccBranch;
import io.entente.spring.tests.support.AnnotatedCalls;
import io.entente.spring.tests.support.Contexts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ApplicationContext;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.jdbc.core.JdbcTemplate;

class LifecycleTest extends Contexts {
  static class Slow {
    @Autowired DataSource database;

    @TccBranch("slow")
    public void hold() {}

    public void confirm() {
      new JdbcTemplate(database).update("INSERT INTO t VALUES (1)");
    }

    public void cancel() {}
  }

  @GlobalTransactional
  static class Global {
    void run(AnnotatedCalls.Task task) throws Exception {
      task.run();
    }
  }

  @Test
  void itStartsWithTheCoordinatorDownAndServesWhenThatIsBack() {
    coordinator.stop();
    withDatabase()
        .withPropertyValues("entente.patience=2s")
        .withBean(Slow.class)
        .withBean(Global.class)
        .run(
            context -> {
              AnnotatedCalls.Task transact =
                  () -> context.getBean(Global.class).run(context.getBean(Slow.class)::hold);
              try {
                assertThat(health(context)).contains("DOWN");
                assertThatThrownBy(transact::run).isInstanceOf(OutcomeUnknownException.class);
              } finally {
                coordinator.restart();
              }
              await().until(() -> health(context).contains("UP"));
              transact.run();
              assertThat(rows(context.getBean(DataSource.class))).isOne();
            });
  }

  /** The indicator's interface has moved in Boot 4. */
  private static String health(ApplicationContext context) throws Exception {
    Object indicator = context.getBean("ententeHealthIndicator");
    return indicator.getClass().getInterfaces()[0].getMethod("health").invoke(indicator).toString();
  }

  private static int rows(DataSource database) {
    return new JdbcTemplate(database).queryForObject("SELECT COUNT(*) FROM t", Integer.class);
  }

  @Test
  void aShutdownLetsATransactionFinish() {
    withDatabase()
        .withBean(Slow.class)
        .withBean(Global.class)
        .run(
            context -> {
              DataSource database = context.getBean(DataSource.class);
              Thread closing = new Thread(context::close);
              context
                  .getBean(Global.class)
                  .run(
                      () -> {
                        context.getBean(Slow.class).hold();
                        closing.start();
                        await()
                            .until(
                                () ->
                                    Stream.of(closing.getStackTrace())
                                        .anyMatch(
                                            frame ->
                                                frame
                                                    .getClassName()
                                                    .equals(Entente.class.getName())));
                      });
              closing.join();
              assertThat(rows(database)).isOne();
            });
  }

  @Test
  void everySettingIsDescribedForIdes() throws IOException {
    List<JsonNode> settings = new ArrayList<>();
    for (Resource file :
        new PathMatchingResourcePatternResolver()
            .getResources("classpath*:META-INF/spring-configuration-metadata.json")) {
      new ObjectMapper()
          .readTree(file.getContentAsByteArray())
          .path("properties")
          .forEach(settings::add);
    }
    settings.removeIf(setting -> !setting.path("name").asText().startsWith("entente."));
    String guide = Files.readString(Path.of("../../../../docs/reference/spring.md"));
    assertThat(settings)
        .hasSizeGreaterThan(15)
        .allSatisfy(
            setting -> {
              assertThat(setting.path("description").asText()).isNotBlank();
              assertThat(guide).contains("`" + setting.path("name").asText() + "`");
            });
  }
}
