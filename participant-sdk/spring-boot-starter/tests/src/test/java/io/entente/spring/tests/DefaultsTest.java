package io.entente.spring.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.entente.protocol.ErrorCode;
import io.entente.sdk.EntenteException;
import io.entente.sdk.RolledBackException;
import io.entente.sdk.Transaction;
import io.entente.sdk.internal.client.CoordinatorClient;
import io.entente.spring.GlobalTransactional;
import io.entente.spring.tests.support.AnnotatedCalls;
import io.entente.spring.tests.support.CounterEntity;
import io.entente.spring.tests.support.CounterStore;
import io.entente.spring.tests.support.DefaultApplication;
import io.entente.spring.tests.support.OperatorClient;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.apache.ibatis.annotations.CacheNamespace;
import org.apache.ibatis.annotations.Mapper;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.annotations.Update;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.data.repository.CrudRepository;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

/** What a user gets from the starter, an address and the annotation. */
public class DefaultsTest extends DefaultApplication {
  @Autowired RestClient.Builder rest;
  @PersistenceContext EntityManager entities;

  interface Tallies extends CrudRepository<CounterEntity, String> {}

  @Mapper
  @CacheNamespace
  interface CachedTally {
    @Select("SELECT amount FROM tally WHERE id = 'mybatis'")
    int get();

    @Update("UPDATE tally SET amount = #{amount} WHERE id = 'mybatis'")
    void set(int amount);
  }

  @RestController
  public static class Orders {
    @Autowired CounterStore store;
    @Autowired AnnotatedCalls work;
    @PersistenceContext EntityManager entities;

    @PostMapping("/orders/{id}")
    @GlobalTransactional(
        xid = "'order-' + #id",
        labels = {"channel=web", "customer = #customer"})
    public void place(@PathVariable String id, @RequestParam(required = false) String customer) {
      store.note("order " + id);
    }

    @PostMapping("/audited")
    @GlobalTransactional
    public void audited() throws Exception {
      entities.find(CounterEntity.class, "jpa").amount = 10;
      work.outside(() -> work.local(() -> store.note("audit")));
      throw new IOException("fails");
    }

    /** Open-in-view keeps one session for the whole request. */
    @PostMapping("/recover")
    public void recover() {
      catchThrowable(
          () ->
              work.required(
                  () -> {
                    store.add(5);
                    throw new IOException("fails");
                  }));
      store.add(1);
    }
  }

  private int post(String path) {
    // Some clients repeat a request by themselves after a 429 or a 503, and this one does not.
    return rest.clone()
        .requestFactory(new JdkClientHttpRequestFactory())
        .build()
        .post()
        .uri(self + path)
        .exchange((request, response) -> response.getStatusCode().value());
  }

  @Test
  void plainSqlIsUndone() {
    failAfter(() -> store.add(1));
    awaitNoneOpen();
    assertThat(store.amounts()).containsExactly(0, 0, 0);
  }

  @Test
  void whatIsDeclaredOutsideStays() {
    failAfter(() -> work.outside(() -> store.note("stays")));
    assertThat(settledNotes()).containsExactly("stays");
  }

  @ParameterizedTest
  @ValueSource(strings = {"annotation", "propagation", "lambda"})
  void outsideWorkDoesNotFlushItsCallersChangesPastTheUndoLog(String by) {
    AnnotatedCalls.Task query =
        () -> entities.createQuery("SELECT COUNT(t) FROM CounterEntity t").getSingleResult();
    failAfter(
        () ->
            work.local(
                () -> {
                  entities.find(CounterEntity.class, "jpa").amount = 10;
                  switch (by) {
                    case "annotation" -> work.outside(query);
                    case "propagation" -> work.notSupported(query);
                    default ->
                        entente.withoutTransaction(
                            () -> {
                              query.run();
                              return true;
                            });
                  }
                }));
    awaitNoneOpen();
    assertThat(store.amounts()).containsExactly(0, 0, 0);
  }

  @Test
  void outsideWorkStaysThoughItsCallerHasWrittenInALocalTransaction() {
    failAfter(
        () ->
            work.local(
                () -> {
                  store.note("undone");
                  work.outside(() -> store.note("stays"));
                  store.note("undone too");
                }));
    assertThat(settledNotes()).containsExactly("stays");
  }

  @Test
  void outsideWorkDoesNotFlushTheOpenSession() {
    assertThat(post("/audited")).isEqualTo(500);
    assertThat(settledNotes()).containsExactly("audit");
    assertThat(store.amounts()).containsExactly(0, 0, 0);
  }

  @Test
  void anOpenSessionDoesNotWriteBackWhatWasUndone() {
    assertThat(post("/recover")).isEqualTo(200);
    assertThat(store.amounts()).containsExactly(1, 1, 1);
  }

  @Test
  void aReadOnlyFacadeIsRefusedBeforeAnythingIsWritten() {
    AnnotatedCalls.Task facade =
        () ->
            work.readOnly(
                () ->
                    work.both(
                        () -> {
                          store.add(1);
                          branches.hold("a", 1);
                        }));

    assertThatThrownBy(facade::run).hasMessageContaining("read-only");
    assertThatThrownBy(() -> work.required(facade)).hasMessageContaining("read-only");

    assertThat(settledNotes()).isEmpty();
    assertThat(store.amounts()).containsExactly(0, 0, 0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"other row", "same row", "same key", "local transaction", "request"})
  void aDoubleClickWaitsForTheFirstRunAndDoesNotHarmIt(String second) throws Exception {
    JdbcTemplate sql = context.getBean(JdbcTemplate.class);
    String id = second.replace(' ', '-');
    AnnotatedCalls.Task insert = () -> sql.update("INSERT INTO note VALUES ('key', 'first')");
    AnnotatedCalls.Task again =
        switch (second) {
          case "other row" -> () -> store.note("second");
          case "same row" -> () -> store.add(1);
          case "same key" -> insert;
          case "request" ->
              () -> rest.build().post().uri(self + "/closed/second").retrieve().toBodilessEntity();
          default ->
              () ->
                  work.local(
                      () -> {
                        sql.update("INSERT INTO note VALUES ('last', 'second')");
                        branches.hold("second", 1);
                      });
        };
    FutureTask<Throwable> click =
        new FutureTask<>(() -> catchThrowable(() -> work.named(id, again)));
    Thread other = new Thread(click);

    work.named(
        id,
        () -> {
          insert.run();
          store.add(1);
          other.start();
          eventually().until(() -> isWaitingForOutcome(other));
          sql.update("INSERT INTO note VALUES ('last', 'first')");
          assertThat(click).isNotDone();
        });

    assertThat(click.get())
        .isInstanceOfSatisfying(
            EntenteException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.DECIDED));
    assertThat(settledNotes()).containsExactly("first", "first");
    assertThat(store.amounts()).containsExactly(1, 1, 1);
  }

  private static boolean isWaitingForOutcome(Thread run) {
    return Stream.of(run.getStackTrace())
        .map(frame -> frame.getClassName() + "." + frame.getMethodName())
        .anyMatch(
            List.of(
                    CoordinatorClient.class.getName() + ".await",
                    Transaction.class.getName() + ".xid")
                ::contains);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDoubleClickThatEndsBeforeTheFirstRunHasBegunDecidesNothing(boolean fails) throws Exception {
    String id = "guarded-" + fails;
    AnnotatedCalls.Task turnedAway =
        () -> {
          if (fails) {
            throw new IOException("already in progress");
          }
        };

    work.named(
        id,
        () -> {
          FutureTask<Throwable> click =
              new FutureTask<>(() -> catchThrowable(() -> work.named(id, turnedAway)));
          new Thread(click).start();
          assertThat(click.get() instanceof IOException).isEqualTo(fails);
          store.note("first");
        });

    assertThat(settledNotes()).containsExactly("first");
  }

  @Test
  void aRepositorysWriteInAReadOnlyTransactionIsRefused() throws Exception {
    Tallies tallies = context.getBean(Tallies.class);
    CounterEntity fresh = new CounterEntity();
    fresh.id = "fresh";

    work.required(() -> work.readOnly(() -> assertThat(tallies.count()).isEqualTo(3)));
    assertThatThrownBy(() -> work.required(() -> work.readOnly(() -> tallies.save(fresh))))
        .hasMessageContaining(
            "read-only local transaction of " + AnnotatedCalls.class.getName() + ".readOnly");
  }

  @Test
  void anEntityManagersWriteInAReadOnlyTransactionIsRefused() {
    EntityManager entities = context.getBean(EntityManager.class);
    CounterEntity fresh = new CounterEntity();
    fresh.id = "fresh";

    for (AnnotatedCalls.Task write :
        List.<AnnotatedCalls.Task>of(
            () -> entities.persist(fresh),
            () -> entities.remove(entities.find(CounterEntity.class, "jpa")))) {
      assertThatThrownBy(
              () ->
                  work.required(
                      () -> {
                        store.note("first");
                        work.readOnly(write);
                      }))
          .hasMessageContaining("EntityManager.persist or remove writes in the read-only");
    }
    assertThat(settledNotes()).isEmpty();
  }

  @Test
  void aMappersCacheForgetsWhatWasUndone() {
    CachedTally cached = context.getBean(CachedTally.class);
    failAfter(
        () -> {
          cached.set(7);
          assertThat(cached.get()).isEqualTo(7);
        });
    awaitNoneOpen();
    assertThat(cached.get()).isZero();
  }

  @Test
  void aDoubleClickHearsWhyTheFirstRunRolledBack() throws Exception {
    FutureTask<Throwable> click =
        new FutureTask<>(
            () -> catchThrowable(() -> work.named("failing", () -> store.note("second"))));
    Thread other = new Thread(click);

    assertThatThrownBy(
            () ->
                work.named(
                    "failing",
                    () -> {
                      store.note("first");
                      other.start();
                      eventually().until(() -> isWaitingForOutcome(other));
                      throw new IOException("sold out");
                    }))
        .isInstanceOf(IOException.class);

    assertThat(click.get())
        .isInstanceOf(RolledBackException.class)
        .hasMessageContaining("sold out");
    assertThat(settledNotes()).isEmpty();
  }

  @Test
  void labelsComeFromTheAnnotationAndARefusalGetsItsStatus() throws Exception {
    OperatorClient operator = new OperatorClient(coordinator);
    assertThat(post("/orders/1?customer=C-7")).isEqualTo(200);
    assertThat(post("/orders/1")).isEqualTo(409);
    assertThat(operator.get("/v1/transactions/order-1").replaceAll("\\s", ""))
        .contains("\"customer\":\"C-7\"", "\"channel\":\"web\"");

    operator.put("/v1/rules", "{'limits': [{'perSecond': 0.01, 'burst': 1}]}");
    try {
      assertThat(List.of(post("/orders/2"), post("/orders/3"))).containsExactly(200, 429);
    } finally {
      operator.put("/v1/rules", "{}");
    }
    assertThat(settledNotes()).containsExactly("order 1", "order 2");
  }
}
