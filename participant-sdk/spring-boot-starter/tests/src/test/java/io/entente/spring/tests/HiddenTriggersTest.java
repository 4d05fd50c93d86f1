package io.entente.spring.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.entente.spring.GlobalTransactional;
import io.entente.spring.tests.support.Contexts;
import java.io.IOException;
import java.util.UUID;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** A MySQL account that lacks the TRIGGER privilege. */
class HiddenTriggersTest extends Contexts {
  static class Writer {
    @GlobalTransactional
    public void writeAndFail(DataSource source) throws IOException {
      throw new IOException("wrote " + new JdbcTemplate(source).update("INSERT INTO t VALUES (1)"));
    }
  }

  @Test
  void itWritesOnlyOnceTriggersAreAssumedToBeAbsent() {
    String url = System.getenv("TEST_MYSQL_URL");
    assumeTrue(url != null, "MySQL is not running; bin/test starts it");
    String name = "s" + UUID.randomUUID().toString().replace("-", "").substring(8);
    JdbcTemplate root = new JdbcTemplate(new DriverManagerDataSource(url));
    root.execute("CREATE SCHEMA " + name);
    root.execute("CREATE TABLE " + name + ".t (id INT PRIMARY KEY)");
    root.execute("CREATE USER " + name);
    root.execute(
        "GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, INDEX ON " + name + ".* TO " + name);
    ApplicationContextRunner limited =
        application()
            .withBean(Writer.class)
            .withBean(
                DataSource.class,
                () ->
                    new DriverManagerDataSource(
                        url.replace("/entente?user=root", "/" + name + "?user=" + name)));

    failsToWrite(limited, "entente.undo.assume-no-triggers");
    failsToWrite(limited.withPropertyValues("entente.undo.assume-no-triggers=true"), "wrote 1");
    assertThat(root.queryForList("SELECT * FROM " + name + ".t")).isEmpty();
  }

  private static void failsToWrite(ApplicationContextRunner application, String message) {
    application.run(
        context ->
            assertThatThrownBy(
                    () ->
                        context
                            .getBean(Writer.class)
                            .writeAndFail(context.getBean(DataSource.class)))
                .hasStackTraceContaining(message));
  }
}
