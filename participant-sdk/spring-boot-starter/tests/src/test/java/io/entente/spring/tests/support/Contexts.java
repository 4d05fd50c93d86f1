package io.entente.spring.tests.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.spring.internal.config.EntenteAutoConfiguration;
import io.entente.testkit.EntenteExtension;
import io.entente.testkit.TestCoordinator;
import java.util.UUID;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Small applications that have the starter alone. */
@ExtendWith(EntenteExtension.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class Contexts {
  public final ApplicationContextRunner bare =
      new ApplicationContextRunner()
          .withConfiguration(AutoConfigurations.of(EntenteAutoConfiguration.class));
  public TestCoordinator coordinator;

  @BeforeAll
  void share(TestCoordinator shared) {
    coordinator = shared;
  }

  public ApplicationContextRunner application() {
    return bare.withPropertyValues(
        "entente.servers=" + coordinator.address(),
        "spring.application.name=test",
        "entente.phase-two-wait=1m");
  }

  public ApplicationContextRunner withDatabase() {
    return application().withBean("main", DataSource.class, Contexts::database);
  }

  public static DataSource database() {
    DataSource database =
        new DriverManagerDataSource("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1");
    new JdbcTemplate(database).execute("CREATE TABLE t (id INT PRIMARY KEY)");
    return database;
  }

  public static void failsWith(ApplicationContextRunner application, String message) {
    application.run(
        context -> {
          assertThat(context).hasFailed();
          assertThat(NestedExceptionUtils.getMostSpecificCause(context.getStartupFailure()))
              .hasMessageContaining(message);
        });
  }
}
