package io.entente.chaos.workload;

import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.zaxxer.hikari.HikariDataSource;
import io.entente.examples.bank.Accounts;
import io.entente.sdk.Entente;
import io.entente.sdk.Rejected;
import io.entente.undo.JdbcUndoLog;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.sql.Connection;
import java.util.concurrent.Executors;
import javax.sql.DataSource;

/**
 * One bank's process under the undo log. It joins a teller's transaction when that asks over HTTP,
 * with {@code POST /ACCOUNT/AMOUNT}. Arguments: its name, the coordinator and its port.
 */
public final class UndoBankService {
  private static final int THREADS = 24;

  private UndoBankService() {}

  public static void main(String[] args) throws IOException {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(requireNonNull(System.getenv("BANK_JDBC_URL"), "BANK_JDBC_URL"));
    pool.setMaximumPoolSize(THREADS + 8);
    pool.setMinimumIdle(2);
    Entente entente = Entente.connect(args[1], args[0]);
    DataSource database = entente.dataSource(args[0] + ".db", JdbcUndoLog.of(pool));
    System.setProperty("sun.net.httpserver.nodelay", "true");
    HttpServer server =
        HttpServer.create(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(args[2])), 0);
    server.setExecutor(Executors.newFixedThreadPool(THREADS));
    server.createContext(
        "/",
        request -> {
          try (request) {
            request.sendResponseHeaders(change(entente, database, request) ? 204 : 409, -1);
          }
        });
    server.start();
    System.out.println(args[0] + " is open");
  }

  /** It writes its row twice, so that images must be undone in order. */
  private static boolean change(Entente entente, DataSource database, HttpExchange request) {
    String[] path = request.getRequestURI().getPath().split("/", -1);
    long amount = Long.parseLong(path[2]);
    try {
      return entente.join(
          requireNonNull(request.getRequestHeaders().getFirst("Entente-Xid")),
          tx -> {
            try (Connection connection = database.getConnection()) {
              Accounts.settle(connection, path[1], 0, amount, 0);
              if (!Accounts.change(connection, path[1], amount, -amount, 0)) {
                throw new Rejected("insufficient funds in " + path[1]);
              }
              return true;
            }
          });
    } catch (RuntimeException e) {
      System.err.println(e.getMessage());
      return false;
    }
  }
}
