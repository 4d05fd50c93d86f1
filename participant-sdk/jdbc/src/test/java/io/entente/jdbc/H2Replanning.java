package io.entente.jdbc;

import static io.entente.support.Proxies.forward;
import static io.entente.support.Proxies.proxy;

import com.zaxxer.hikari.HikariConfig;
import java.sql.Connection;
import java.sql.DriverManager;
import javax.sql.DataSource;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;

/**
 * Makes H2 plan each statement again when it runs, which is when it checks the types of the
 * parameters.
 */
public final class H2Replanning {
  private H2Replanning() {}

  public static HikariConfig of(HikariConfig config) {
    config.setDataSource(
        proxy(
            DataSource.class,
            (source, method, values) ->
                method.getName().equals("getConnection")
                    ? replanning((JdbcConnection) DriverManager.getConnection(config.getJdbcUrl()))
                    : 0));
    return config;
  }

  private static Connection replanning(JdbcConnection real) {
    return proxy(
        Connection.class,
        (connection, method, values) -> {
          Object result = forward(real, method, values);
          if (method.getName().equals("prepareStatement")) {
            ((SessionLocal) real.getSession()).getDatabase().getNextModificationMetaId();
          }
          return result;
        });
  }
}
