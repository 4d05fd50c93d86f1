package io.entente.spring.tests.support;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.sdk.Entente;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;

/** An application with a database of its own, on PostgreSQL where there is one. */
public abstract class DatabaseApplication {
  @Autowired public Entente entente;
  @Autowired public AnnotatedCalls work;
  @Autowired public CounterStore store;
  @Autowired public TestHandlers branches;

  @DynamicPropertySource
  static void database(DynamicPropertyRegistry properties) throws SQLException {
    String postgresql = System.getenv("TEST_POSTGRESQL_URL");
    // The builds for Boot 3 and Boot 4 may run at the same time, on one server.
    String schema = "spring_" + UUID.randomUUID().toString().replace("-", "");
    String url =
        postgresql == null
            ? "jdbc:h2:mem:" + schema + ";DB_CLOSE_DELAY=-1;USER=sa"
            : postgresql + "&currentSchema=" + schema;
    try (Connection connection = DriverManager.getConnection(url);
        Statement sql = connection.createStatement()) {
      sql.execute("CREATE SCHEMA " + schema);
      sql.execute(
          """
          CREATE TABLE note (id VARCHAR(36) PRIMARY KEY, words VARCHAR(200));
          CREATE TABLE tally (id VARCHAR(16) PRIMARY KEY, amount INT);
          INSERT INTO tally VALUES ('jdbc', 0), ('jpa', 0), ('mybatis', 0)\
          """);
    }
    properties.add("spring.datasource.url", () -> url);
  }

  @BeforeEach
  void reset() {
    store.reset();
  }

  public void failAfter(AnnotatedCalls.Task task) {
    IOException failure = new IOException("the caller fails");
    assertThatThrownBy(
            () ->
                work.required(
                    () -> {
                      task.run();
                      throw failure;
                    }))
        .isSameAs(failure);
  }
}
