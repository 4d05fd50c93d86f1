package io.entente.benchmark.sweep;

import static io.entente.benchmark.sweep.Case.growing;
import static io.entente.benchmark.sweep.Checks.expect;
import static io.entente.benchmark.sweep.Inputs.names;
import static io.entente.benchmark.sweep.Inputs.newKey;

import com.fasterxml.jackson.core.type.TypeReference;
import io.entente.cache.Cache;
import io.entente.sdk.Entente;
import io.entente.sdk.Resource;
import io.entente.spring.internal.config.EntenteAutoConfiguration;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;

/** The starter's annotations, with their barrier, undo log and records on PostgreSQL. */
final class SpringCases {
  private final Fixture fixture;
  private final Items bare;
  private final Entente entente;
  private final SpringBeans.Transactions transactions;
  private final SpringBeans.Services services;

  SpringCases(Fixture fixture) throws SQLException {
    this.fixture = fixture;
    bare = new Items(fixture.newDatabase("spring"));
    bare.create("item", 0, 1);
    AnnotationConfigApplicationContext spring = start(fixture, bare.source());
    entente = spring.getBean(Entente.class);
    transactions = spring.getBean(SpringBeans.Transactions.class);
    services = spring.getBean(SpringBeans.Services.class);
  }

  private static AnnotationConfigApplicationContext start(Fixture fixture, DataSource pool) {
    var spring = fixture.closing(new AnnotationConfigApplicationContext());
    Map<String, Object> settings =
        Map.of(
            "entente.servers", fixture.server.coordinator.address(),
            "entente.application", "spring",
            "entente.phase-two-wait", "1m");
    spring.getEnvironment().getPropertySources().addFirst(new MapPropertySource("sweep", settings));
    spring.registerBean("pool", DataSource.class, () -> pool);
    spring.registerBean(
        DataSourceTransactionManager.class,
        () -> new DataSourceTransactionManager(spring.getBean(DataSource.class)));
    spring.registerBean(
        "accounts",
        Cache.class,
        () ->
            Cache.builder("spring", new TypeReference<List<Inputs.Account>>() {})
                .open(spring.getBean(Entente.class), fixture.redis));
    spring.register(
        SpringBeans.class,
        SpringBeans.Branches.class,
        SpringBeans.Transactions.class,
        SpringBeans.Services.class,
        EntenteAutoConfiguration.class);
    spring.refresh();
    return spring;
  }

  List<Case> all() {
    Case.Baseline commit = new Case.Baseline("1 commit", n -> () -> bare.commitEach(1));
    Case.Baseline steps = new Case.Baseline("n commits", n -> () -> bare.commitEach(n));
    Case.Baseline phases = new Case.Baseline("2n commits", n -> () -> bare.commitEach(2 * n));
    Case.Baseline driver = new Case.Baseline("bare driver", n -> () -> bare.updateEach(n));
    return List.of(
        growing("Spring TCC", 1, "calls", phases, n -> tcc(n, 1)),
        growing("Spring TCC", 100, "records", commit, n -> tcc(1, n)),
        growing("Spring saga", 1, "steps", steps, n -> () -> expect(n, transactions.saga(n))),
        growing("Spring durable body", 1, "steps", steps, n -> () -> body(n)),
        growing("Spring undo log", 2, "statements", driver, n -> () -> update(n)),
        growing("Spring outbox", 10, "receivers", commit, n -> () -> send(n)),
        growing("Spring idempotence", 100, "records", commit, this::once),
        growing("Spring cache, a hit", 10, "records", fixture.redisGet(), this::hit),
        growing("Spring cache, a write", 10, "keys", commit, n -> () -> change(n)));
  }

  private Case.Operation tcc(int calls, int records) {
    List<Inputs.Account> accounts = Inputs.accounts(records);
    return () -> expect(calls * records, transactions.tcc(calls, accounts));
  }

  private void body(int steps) {
    Resource<Integer, Integer> body = Resource.of(SpringBeans.BODY, Integer.class, Integer.class);
    expect(steps, entente.durable(newKey(), body, steps).run(Duration.ofMinutes(1)));
  }

  private void update(int statements) {
    expect(statements, transactions.update(statements));
  }

  private void send(int receivers) throws InterruptedException {
    services.send(Handlers.message(entente, receivers));
    fixture.handlers.awaitDeliveries(receivers);
  }

  private Case.Operation once(int records) {
    List<Inputs.Account> accounts = Inputs.accounts(records);
    return () -> expect(accounts, services.once(newKey(), accounts));
  }

  private Case.Operation hit(int records) {
    List<Inputs.Account> accounts = Inputs.accounts(records);
    String key = newKey();
    services.find(key, accounts);
    return () -> expect(accounts, services.find(key, List.of()));
  }

  private void change(int keys) {
    expect(1, services.change(names(keys)));
  }
}
