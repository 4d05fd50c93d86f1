package io.entente.benchmark.sweep;

import static io.entente.benchmark.sweep.Case.growing;
import static io.entente.benchmark.sweep.Checks.committed;
import static io.entente.benchmark.sweep.Checks.expect;
import static io.entente.benchmark.sweep.Inputs.names;
import static io.entente.benchmark.sweep.Inputs.newKey;

import com.fasterxml.jackson.core.type.TypeReference;
import io.entente.cache.Cache;
import io.entente.examples.bank.Bank;
import io.entente.jdbc.JdbcBarrier;
import io.entente.jdbc.JdbcIdempotence;
import io.entente.sdk.Branch;
import io.entente.sdk.Entente;
import io.entente.sdk.Outbox;
import io.entente.sdk.Rejected;
import io.entente.sdk.Resource;
import io.entente.sdk.RolledBackException;
import io.entente.sdk.TccPlan;
import io.entente.sdk.idempotence.Idempotence;
import io.entente.sharding.Sharding;
import io.entente.sharding.ShardingRule;
import io.entente.undo.JdbcUndoLog;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.sql.DataSource;

/** The SDK's features on PostgreSQL and Redis. */
final class SdkStoreCases {
  private static final Resource<Bank.Entry, Bank.Entry> GUARDED =
      Resource.of("sweep.guarded", Bank.Entry.class, Bank.Entry.class);
  private static final TypeReference<List<Inputs.Account>> ACCOUNTS = new TypeReference<>() {};

  private final Fixture fixture;
  private final Entente entente;
  private final Items bare;
  private final Items undone;
  private final Items sharded;
  private final Outbox outbox;
  private final Idempotence idempotence;
  private final Cache<List<Inputs.Account>> cache;

  private interface Sql {
    void run(Items items, int size) throws SQLException;
  }

  SdkStoreCases(Fixture fixture) throws IOException, SQLException {
    this.fixture = fixture;
    entente = fixture.entente;
    DataSource pool = fixture.newDatabase("sdk");
    bare = new Items(pool);
    bare.create("item", 0, 1);
    undone = new Items(entente.dataSource("sweep.db", JdbcUndoLog.of(pool)));
    sharded = new Items(twoShards(fixture));
    entente.serve(GUARDED, new Handlers.Echo<>(), JdbcBarrier.of(pool));
    outbox = entente.outbox("sweep.outbox", JdbcBarrier.of(pool));
    idempotence = fixture.closing(Idempotence.open(JdbcIdempotence.of(pool)));
    cache = Cache.builder("sdk", ACCOUNTS).open(entente, fixture.redis);
  }

  private static DataSource twoShards(Fixture fixture) throws IOException, SQLException {
    Sharding.Builder builder =
        Sharding.builder(fixture.entente, "sweep.shards", fixture.api.server());
    for (int shard = 0; shard < 2; shard++) {
      DataSource pool = fixture.newDatabase("shard" + shard);
      new Items(pool).create("item_" + shard, shard, 2);
      builder.database("shard" + shard, pool);
    }
    Sharding shards = fixture.closing(builder.open());
    shards.save(
        ShardingRule.parse(Map.of("databases", "shard0, shard1", "table.item", "modulo(id, 2)")),
        0);
    return shards.dataSource();
  }

  List<Case> all() {
    Case.Baseline commit = new Case.Baseline("1 commit", n -> () -> bare.commitEach(1));
    Case.Baseline commits = new Case.Baseline("2n commits", n -> () -> bare.commitEach(2 * n));
    return List.of(
        growing("SDK TCC with a barrier", 1, "branches", commits, n -> () -> guarded(n)),
        growing("SDK outbox", 10, "receivers", commit, n -> () -> send(n)),
        write("SDK undo log, UPDATE", 50, "rows", undone, Items::updateRange),
        write("SDK undo log, INSERT and DELETE", 10, "rows", undone, Items::insertAndDelete),
        write("SDK undo log", 2, "statements", undone, Items::updateEach),
        write("SDK undo log, a batch", 2, "statements", undone, Items::updateInBatch),
        write("SDK undo log", 1, "local commits", undone, Items::commitEach),
        rollBack(10, "rows", Items::updateRange),
        rollBack(2, "statements", Items::updateEach),
        growing("SDK idempotence, a first run", 100, "records", commit, n -> once(n, false)),
        growing("SDK idempotence, a repeat", 100, "records", commit, n -> once(n, true)),
        growing("SDK cache, a hit", 10, "records", fixture.redisGet(), this::hit),
        growing("SDK cache, a write", 10, "keys", commit, n -> () -> invalidate(n)),
        read("SDK sharding, SELECT", 100, "rows", Items::readRange),
        read("SDK sharding, SELECT", 10, "keys", Items::readByKeys),
        write("SDK sharding, UPDATE", 10, "keys", sharded, Items::updateByKeys),
        write("SDK sharding, INSERT and DELETE", 5, "rows", sharded, Items::insertAndDelete));
  }

  private Case.Baseline driver(Sql sql) {
    return new Case.Baseline("bare driver", n -> () -> sql.run(bare, n));
  }

  private Case read(String name, int smallest, String unit, Sql sql) {
    return growing(name, smallest, unit, driver(sql), n -> () -> sql.run(sharded, n));
  }

  private Case write(String name, int smallest, String unit, Items items, Sql sql) {
    return growing(
        name, smallest, unit, driver(sql), n -> () -> inTransaction(() -> sql.run(items, n)));
  }

  private void inTransaction(Case.Operation work) {
    entente.inTransaction(
        newKey(),
        tx -> {
          work.run();
          return true;
        });
  }

  private Case rollBack(int smallest, String unit, Sql sql) {
    return growing(
        "SDK undo log, rolled back", smallest, unit, driver(sql), n -> () -> rollBack(sql, n));
  }

  private void rollBack(Sql sql, int rows) throws SQLException {
    long before = bare.readRange(rows);
    try {
      inTransaction(
          () -> {
            sql.run(undone, rows);
            throw new Rejected("so that it is undone");
          });
    } catch (RolledBackException expected) {
      expect(true, expected.getCause() instanceof Rejected);
      expect(before, bare.readRange(rows));
      return;
    }
    throw new IllegalStateException("it has committed");
  }

  private void guarded(int branches) {
    TccPlan plan = entente.tcc();
    names(branches).forEach(name -> plan.branch(name, GUARDED, Inputs.ENTRY));
    expect(Inputs.ENTRY, committed(plan.run()).result("n0", GUARDED));
  }

  private void send(int receivers) throws InterruptedException {
    Handlers.message(entente, receivers).send(outbox, SdkStoreCases::update);
    fixture.handlers.awaitDeliveries(receivers);
  }

  private static void update(Branch branch) throws SQLException {
    Items.update(branch.local(Connection.class), 0);
  }

  /** The records are both the request and the result. */
  private Case.Operation once(int records, boolean repeats) {
    List<Inputs.Account> accounts = Inputs.accounts(records);
    String first = newKey();
    idempotence.run(first, accounts, ACCOUNTS, attempt -> accounts);
    return () ->
        expect(
            accounts,
            idempotence.runInTransaction(
                repeats ? first : newKey(),
                accounts,
                ACCOUNTS,
                attempt -> repeats ? List.of() : accounts));
  }

  private Case.Operation hit(int records) {
    List<Inputs.Account> accounts = Inputs.accounts(records);
    String key = newKey();
    cache.put(key, accounts);
    return () -> expect(Optional.of(accounts), cache.get(key));
  }

  private void invalidate(int keys) {
    cache.write(newKey(), outbox, names(keys), SdkStoreCases::update);
    expect(Optional.empty(), cache.get("n0"));
  }
}
