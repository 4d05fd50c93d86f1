package io.entente.sharding.internal.growth;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.entente.sdk.EntenteException;
import io.entente.sharding.internal.rule.PlacementRegister;
import io.entente.sharding.internal.rule.ShardDatabase;
import io.entente.sharding.internal.rule.WriteFence;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One attempt to put the copied shards into use. It may die or stall anywhere, and others may run
 * beside it. Each takes a higher number at the first database's fence, every write names that
 * number, and one change of that fence decides. From there on, any attempt carries it out.
 */
public final class ShardSwitch {
  private static final Duration LOOK = Duration.ofMillis(10);
  private static final byte[] IMAGES = "{\"undo\"".getBytes(UTF_8);

  private final GrowthPlan move;
  private final Map<String, ShardDatabase> databases;
  private final CoordinatorApi coordinator;
  private final Duration patience;
  private final Runnable heartbeat;
  private final WriteFence first;

  public ShardSwitch(
      GrowthPlan move,
      Map<String, ShardDatabase> databases,
      CoordinatorApi coordinator,
      Duration patience,
      Runnable heartbeat) {
    this.move = move;
    this.databases = databases;
    this.coordinator = coordinator;
    this.patience = patience;
    this.heartbeat = heartbeat;
    first = fence(move.from().get(0));
  }

  public SwitchResult run() throws SQLException, IOException, InterruptedException {
    WriteFence.State found = first.state();
    if (found.layout().equals(move.to())) {
      if (found.phase() == WriteFence.Phase.SWITCHED) {
        carryOut(found);
      }
      return new SwitchResult(0, 0, 0);
    } else if (!found.layout().equals(move.from()) || found.phase() == WriteFence.Phase.SWITCHED) {
      throw new IllegalArgumentException(
          "the shards are in " + found.layout() + ", or on their way there; finish that growth");
    }
    Map<GrowthPlan.Part, ShardCopier> movers = new HashMap<>();
    WriteFence.State paused =
        new WriteFence.State(move.from(), WriteFence.Phase.PAUSED, found.attempt() + 1);
    WriteFence.State decided =
        new WriteFence.State(move.to(), WriteFence.Phase.SWITCHED, paused.attempt());
    if (found.phase() == WriteFence.Phase.OPEN) {
      coordinator.requireMayPublish();
      prepare(movers);
    }
    long start = System.nanoTime();
    ShardCopier.Count count = new ShardCopier.Count(0, 0);
    try {
      require(first.change(found, paused));
      for (String name : others()) {
        require(overrule(fence(name), paused));
      }
      if (found.phase() != WriteFence.Phase.OPEN) {
        coordinator.requireMayPublish(); // Only now could a refusal end the pause that it found.
      }
      awaitUndoable();
      // A table that has come meanwhile may have rows. None can come from now on.
      for (GrowthPlan.Part part : prepare(movers)) {
        count = count.plus(requireNonNull(movers.get(part)).reconcile(paused::equals, heartbeat));
      }
      requireAllListed();
      require(first.change(paused, decided));
    } catch (SQLException | IOException | InterruptedException | RuntimeException e) {
      giveUp(paused, e);
      throw e;
    }
    carryOut(decided);
    return new SwitchResult(count.rows(), count.changed(), (System.nanoTime() - start) / 1_000_000);
  }

  private List<GrowthPlan.Part> prepare(Map<GrowthPlan.Part, ShardCopier> movers)
      throws SQLException {
    move.prepare(databases);
    List<GrowthPlan.Part> parts = move.parts(databases);
    for (GrowthPlan.Part part : parts) {
      if (!movers.containsKey(part)) {
        movers.put(part, part.mover(databases));
      }
    }
    return parts;
  }

  /** A table is listed, and so moved, only once an instance has taken up a rule that has it. */
  private void requireAllListed() throws SQLException, IOException {
    Set<String> unlisted = coordinator.tables();
    unlisted.removeAll(
        PlacementRegister.tables(ShardDatabase.named(databases, move.from().get(0))).keySet());
    if (!unlisted.isEmpty()) {
      throw new SQLTransientException(
          "no instance has taken up the rule with " + unlisted + ", whose rows would stay behind");
    }
  }

  /** Sets a fence, unless a later attempt has come by. */
  private static boolean overrule(WriteFence fence, WriteFence.State next) throws SQLException {
    WriteFence.State found;
    do {
      found = fence.state();
    } while (found.attempt() <= next.attempt() && !fence.change(found, next));
    return found.attempt() <= next.attempt();
  }

  /**
   * Waits for the transactions that wrote before the pause, since an undo restores the old tables.
   * The images of a committed one may linger, so the coordinator has the last word.
   */
  private void awaitUndoable() throws SQLException, InterruptedException {
    long start = System.nanoTime();
    for (String name : move.from()) {
      ShardDatabase database = ShardDatabase.named(databases, name);
      for (String xid : database.transact(ShardSwitch::withImages)) {
        while (mayUndo(xid, database)) {
          if (System.nanoTime() - start > patience.toNanos()) {
            throw new SQLTransientException(
                "transaction " + xid + " has written to " + name + ", and may still be undone");
          }
          heartbeat.run();
          Thread.sleep(LOOK.toMillis());
        }
      }
    }
  }

  /** One that this instance's token may not see has ended when its images have gone. */
  private boolean mayUndo(String xid, ShardDatabase database) throws SQLException {
    try {
      return coordinator.mayUndo(xid);
    } catch (EntenteException refused) {
      return database.transact(ShardSwitch::withImages).contains(xid);
    }
  }

  private static Set<String> withImages(Connection connection) throws SQLException {
    Set<String> xids = new HashSet<>();
    try (PreparedStatement query =
        connection.prepareStatement(
            "SELECT xid FROM entente_barrier WHERE state = 'TRIED'"
                + " AND SUBSTRING(answer FROM 1 FOR "
                + IMAGES.length
                + ") = ?")) {
      query.setBytes(1, IMAGES);
      try (ResultSet rows = query.executeQuery()) {
        while (rows.next()) {
          xids.add(new String(rows.getBytes(1), UTF_8));
        }
      }
    }
    return xids;
  }

  /** The first fence comes first: if it does not open, the switch is decided or is another's. */
  private void giveUp(WriteFence.State paused, Exception cause) {
    WriteFence.State open =
        new WriteFence.State(move.from(), WriteFence.Phase.OPEN, paused.attempt());
    try {
      if (first.change(paused, open)) {
        for (String name : others()) {
          overrule(fence(name), open);
        }
      }
    } catch (SQLException | RuntimeException e) {
      cause.addSuppressed(e);
    }
  }

  /**
   * The old tables lose their names before the first write to the new ones, so that a reader with
   * the old rule gets an error, and never an outdated row.
   */
  private void carryOut(WriteFence.State decided) throws SQLException, IOException {
    coordinator.publish(move);
    for (GrowthPlan.Part part : move.parts(databases)) {
      ShardDatabase.named(databases, part.from())
          .update(
              "ALTER TABLE IF EXISTS %s RENAME TO %s"
                  .formatted(part.table(), part.table() + ShardCopier.MOVED));
    }
    WriteFence.State paused =
        new WriteFence.State(move.from(), WriteFence.Phase.PAUSED, decided.attempt());
    WriteFence.State open =
        new WriteFence.State(move.to(), WriteFence.Phase.OPEN, decided.attempt());
    for (String name : others()) {
      fence(name).change(paused, open);
    }
    first.change(decided, open);
  }

  private List<String> others() {
    return move.to().subList(1, move.to().size());
  }

  private WriteFence fence(String name) {
    return new WriteFence(ShardDatabase.named(databases, name));
  }

  private static void require(boolean stillOwn) throws SQLException {
    if (!stillOwn) {
      throw new SQLTransientException("another attempt has taken over the switch");
    }
  }
}
