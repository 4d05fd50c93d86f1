package io.entente.rigs;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.entente.jdbc.JdbcBarrier;
import io.entente.sdk.Branch;
import io.entente.sdk.DataLoss;
import io.entente.sdk.Entente;
import io.entente.sdk.Rejected;
import io.entente.sdk.Resource;
import io.entente.sdk.Tcc;
import io.entente.sdk.TccPlan;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A resource on a real database: each phase that takes effect leaves a row in {@code effect}. */
public final class StockResource
    implements Tcc<StockResource.Item, StockResource.Hold>, AutoCloseable {
  public static final Resource<Item, Hold> RESERVE =
      Resource.of("stock.reserve", Item.class, Hold.class);
  public static final Item BOOK = new Item("book", 2);
  public static final Item TOO_MANY = new Item("book", 1000);

  /** Some tests keep it in a file, which outlasts a killed process though not a power cut. */
  public static final Set<DataLoss> H2_FILE = Set.of(DataLoss.ON_CRASH);

  public final HikariDataSource database = new HikariDataSource();

  /** Runs in every phase, after its write. */
  public volatile Consumer<String> during = phase -> {};

  /** What an order asks for. */
  public record Item(String name, int count) {}

  /** What a Try has reserved. */
  public record Hold(String id, int count) {}

  public StockResource() {
    this("jdbc:h2:mem:" + UUID.randomUUID());
  }

  public StockResource(String url) {
    database.setJdbcUrl(url);
    database.setMaximumPoolSize(20);
    try (Connection connection = database.getConnection()) {
      connection
          .createStatement()
          .execute("CREATE TABLE IF NOT EXISTS effect (id IDENTITY, note VARCHAR)");
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  public Entente servedBy(Entente entente) {
    entente.serve(RESERVE, this, JdbcBarrier.of(database, H2_FILE));
    return entente;
  }

  public static TccPlan order(Entente entente, String xid) {
    return entente.tcc(xid).branch("a", RESERVE, BOOK);
  }

  /** Orders, and waits for the Confirm however slow it is. */
  public static void commit(Entente entente, String xid) {
    CoordinatorRig.eventually()
        .pollDelay(Duration.ZERO)
        .until(() -> order(entente, xid).run().toString().equals(xid + " committed"));
  }

  @Override
  public Hold reserve(Branch branch, Item item) throws SQLException {
    note(branch, "try");
    if (item.count > 100) {
      throw new Rejected("only 100 of " + item.name);
    }
    return new Hold(branch.name(), item.count);
  }

  @Override
  public void confirm(Branch branch, Item item, Hold hold) throws SQLException {
    assertThat(hold).isEqualTo(new Hold(branch.name(), item.count));
    note(branch, "confirm");
  }

  @Override
  public void cancel(Branch branch, Item item, Hold hold) throws SQLException {
    assertThat(hold).isEqualTo(new Hold(branch.name(), item.count));
    note(branch, "cancel");
  }

  public void note(Branch branch, String phase) throws SQLException {
    try (PreparedStatement insert =
        branch.local(Connection.class).prepareStatement("INSERT INTO effect (note) VALUES (?)")) {
      insert.setString(1, branch.xid() + "/" + branch.name() + " " + phase);
      insert.executeUpdate();
    }
    during.accept(phase);
  }

  /** Makes a phase wait until the gate is opened. */
  public Gate block(String phase) {
    Gate gate = new Gate();
    during =
        now -> {
          if (now.equals(phase)) {
            gate.pass();
          }
        };
    return gate;
  }

  public void failIn(String phase, String message) {
    during =
        now -> {
          if (now.equals(phase)) {
            throw new IllegalStateException(message);
          }
        };
  }

  public void mend() {
    during = phase -> {};
  }

  public List<String> effects() {
    return column("SELECT note FROM effect ORDER BY id");
  }

  public List<String> column(String query) {
    try (Connection connection = database.getConnection();
        ResultSet rows = connection.createStatement().executeQuery(query)) {
      List<String> values = new ArrayList<>();
      while (rows.next()) {
        values.add(rows.getString(1));
      }
      return values;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() {
    database.close();
  }

  /** Stops a handler until the test lets it go on. */
  public static final class Gate {
    private final CompletableFuture<Boolean> reached = new CompletableFuture<>();
    private final CompletableFuture<Boolean> opened = new CompletableFuture<>();

    public void pass() {
      reached.complete(true);
      opened.join();
    }

    public void awaitReached() {
      reached.orTimeout(60, SECONDS).join();
    }

    public void open() {
      opened.complete(true);
    }
  }
}
