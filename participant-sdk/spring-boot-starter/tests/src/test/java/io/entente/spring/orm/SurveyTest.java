package io.entente.spring.orm;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.entente.sdk.Entente;
import io.entente.spring.GlobalTransactional;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import java.util.UUID;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;

/** An ordinary application with one setting more, and no coordinator. */
@ExtendWith(OutputCaptureExtension.class)
class SurveyTest {
  private final ApplicationContextRunner application =
      new ApplicationContextRunner()
          .withUserConfiguration(Application.class)
          .withPropertyValues(
              "entente.undo.survey=true",
              "spring.datasource.url=jdbc:h2:mem:" + UUID.randomUUID(),
              "spring.datasource.hikari.maximum-pool-size=2",
              "spring.jpa.hibernate.ddl-auto=create-drop");

  @EnableAutoConfiguration
  static class Application {}

  static class Cleaner {
    @Autowired JdbcTemplate sql;
    @PersistenceContext EntityManager entities;

    @Transactional
    public void clean() {
      entities.persist(new MappingsTest.JpaItem());
      entities.flush();
      sql.execute("TRUNCATE TABLE item");
    }
  }

  static class Migrated {
    @GlobalTransactional
    public void work() {}
  }

  @Test
  void theReportIsLoggedAtShutdown(CapturedOutput output) {
    application
        .withBean(Cleaner.class)
        .run(
            context -> {
              assertThat(context).doesNotHaveBean(Entente.class);
              assertThat(context.getBean(DataSource.class)).isInstanceOf(HikariDataSource.class);
              context.getBean(Cleaner.class).clean();
              context.getBean(Cleaner.class).clean();
              assertThat(
                      context
                          .getBean(JdbcTemplate.class)
                          .queryForList(
                              "SELECT TABLE_NAME FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = 'PUBLIC'",
                              String.class))
                  .containsExactlyInAnyOrder("ITEM", "COUNTERS");
              assertThat(output).doesNotContain("Survey of");
            });
    assertThat(output)
        .contains(
            "Survey of data source \"dataSource\"",
            "would refuse: 1.",
            "Refused (2): TRUNCATE TABLE item",
            "because it is DDL",
            "at " + Cleaner.class.getName() + ".clean(SurveyTest.java:")
        .doesNotContain("Not checked", "left out");
  }

  @Test
  void anAnnotationThatWouldDoNothingStopsTheStart() {
    application
        .withBean(Migrated.class)
        .run(
            context ->
                assertThat(context)
                    .getFailure()
                    .hasStackTraceContaining("@GlobalTransactional in bean"));
  }
}
