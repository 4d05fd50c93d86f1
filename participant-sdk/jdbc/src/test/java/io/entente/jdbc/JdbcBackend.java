package io.entente.jdbc;

import io.entente.support.TestDatabase;

/** The databases that the contracts run on. */
enum JdbcBackend {
  H2,
  /** As when another connection changes a setting or the schema while each statement is open. */
  H2_REPLANNING,
  POSTGRESQL,
  MARIADB,
  MYSQL;

  JdbcFixture fresh() throws Exception {
    return new JdbcFixture(
        this == H2_REPLANNING
            ? H2Replanning.of(TestDatabase.H2.fresh())
            : TestDatabase.valueOf(name()).fresh());
  }
}
