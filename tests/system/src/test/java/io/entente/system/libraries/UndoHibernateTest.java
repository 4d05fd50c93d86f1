package io.entente.system.libraries;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.undo.UndoDatabaseKind;
import io.entente.undo.UndoRig;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.IdClass;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.OptimisticLockException;
import jakarta.persistence.OrderColumn;
import jakarta.persistence.Table;
import jakarta.persistence.TableGenerator;
import jakarta.persistence.Version;
import java.io.Serializable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the undo log learns from Hibernate, with no setting. */
class UndoHibernateTest extends UndoRig {
  private static final List<String> BULK =
      List.of(
          "update dog set age = 5, tricks = 2 where tricks = 0",
          "delete from dog where tricks = 0");

  private final Configuration settings = new Configuration();
  private SessionFactory sessions;

  @Entity(name = "ticket")
  static class Ticket {
    @Id
    @GeneratedValue(strategy = GenerationType.TABLE, generator = "counters")
    @TableGenerator(
        name = "counters",
        table = "`Counters`",
        pkColumnName = "what",
        valueColumnName = "upto",
        allocationSize = 1)
    Long id;
  }

  @Entity(name = "stub")
  static class Stub {
    @Id @GeneratedValue Long id;
  }

  record SeatId(Long id, int hall) implements Serializable {}

  @Entity(name = "seat")
  @IdClass(SeatId.class)
  static class Seat {
    @Id
    @GeneratedValue(strategy = GenerationType.TABLE, generator = "seats")
    @TableGenerator(
        name = "seats",
        table = "seat_numbers",
        pkColumnName = "what",
        valueColumnName = "upto",
        allocationSize = 1)
    Long id;

    @Id int hall;
  }

  @Entity(name = "account")
  @Table(name = "`Account`")
  static class Account {
    @Id int id;
    int amount;

    @Version
    @Column(name = "`Turn`")
    int turn;
  }

  @Entity(name = "animal")
  @Inheritance(strategy = InheritanceType.JOINED)
  static class Animal {
    @Id int id;
    int age;
    @Version long turn;
  }

  @Entity(name = "dog")
  static class Dog extends Animal {
    int tricks;
  }

  @Entity(name = "vehicle")
  @Inheritance(strategy = InheritanceType.TABLE_PER_CLASS)
  abstract static class Vehicle {
    @Id int id;
    @Version Short turn;
  }

  @Entity(name = "car")
  static class Car extends Vehicle {
    int miles;
  }

  @Entity(name = "post")
  static class Post {
    @Id int id;
    @ElementCollection List<String> tags = new ArrayList<>();

    @ElementCollection
    @OrderColumn(name = "place")
    List<String> pages = new ArrayList<>();

    @ManyToMany List<Stub> stubs = new ArrayList<>();
  }

  @Entity(name = "entry")
  @Table(schema = "books")
  static class Entry {
    @Id
    @GeneratedValue(strategy = GenerationType.TABLE, generator = "entries")
    @TableGenerator(
        name = "entries",
        schema = "books",
        table = "tally",
        pkColumnName = "what",
        valueColumnName = "upto",
        allocationSize = 1)
    Long id;

    int amount;
    @Version int turn;
  }

  private void mapTo(Class<?>... entities) {
    settings.addAnnotatedClasses(entities).setProperty("hibernate.hbm2ddl.auto", "create-only");
    settings.getProperties().put("jakarta.persistence.nonJtaDataSource", wrapped);
    sessions = own(settings.buildSessionFactory());
  }

  private void map(UndoDatabaseKind chosen, Class<?>... entities) throws SQLException {
    open(chosen);
    mapTo(entities);
  }

  private <T> T persist(T entity) {
    sessions.inTransaction(session -> session.persist(entity));
    return entity;
  }

  private Account account() {
    return sessions.fromTransaction(session -> session.find(Account.class, 0));
  }

  private void setAmount(int amount) {
    sessions.inTransaction(session -> session.find(Account.class, 0).amount = amount);
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void idsAreNotWoundBack(UndoDatabaseKind chosen) throws SQLException {
    map(chosen, Ticket.class, Seat.class, Stub.class);
    List<Long> taken = new ArrayList<>();
    rollBack(
        unused ->
            taken.addAll(
                List.of(persist(new Ticket()).id, persist(new Seat()).id, persist(new Stub()).id)));

    assertThat(query("SELECT id FROM ticket UNION SELECT id FROM seat UNION SELECT id FROM stub"))
        .isEmpty();
    assertThat(persist(new Ticket()).id).isGreaterThan(taken.get(0));
    assertThat(persist(new Seat()).id).isGreaterThan(taken.get(1));
    if (chosen == UndoDatabaseKind.MYSQL) {
      assertThat(query("SELECT next_val FROM stub_SEQ")).containsExactly("51");
    }
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void anEntityThatWasReadBeforeARollbackCannotOverwriteALaterCommit(UndoDatabaseKind chosen)
      throws SQLException {
    map(chosen, Account.class);
    persist(new Account());
    Running first =
        new Running(
                "t1",
                tx -> {
                  setAmount(10);
                  return true;
                })
            .await();
    Account stale = account();
    first.rollBack();
    assertThat(account().amount).isZero();
    new Running(
            "t3",
            tx -> {
              setAmount(30);
              return true;
            })
        .await()
        .commit();

    stale.amount++;
    assertThatThrownBy(() -> sessions.inTransaction(session -> session.merge(stale)))
        .isInstanceOf(OptimisticLockException.class);
    assertThat(account().amount).isEqualTo(30);
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void aVersionPassesEveryValueThatItHasHad(UndoDatabaseKind chosen) throws SQLException {
    map(chosen, Account.class);
    persist(new Account());
    for (boolean deletes : List.of(false, true)) {
      int before = account().turn;
      rollBack(
          unused -> {
            setAmount(1);
            sessions.inTransaction(
                session -> {
                  session.find(Account.class, 0).amount = 2;
                  session.flush();
                  session.find(Account.class, 0).amount = 3;
                });
            setAmount(4);
            assertThat(account().turn).isEqualTo(before + 4);
            if (deletes) {
              sessions.inTransaction(session -> session.remove(session.find(Account.class, 0)));
            }
          });
      assertThat(account().amount).isZero();
      assertThat(account().turn).isGreaterThan(before + 4);
      assertThat(locks()).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void anInheritedVersionGoesOnCounting(UndoDatabaseKind chosen) throws SQLException {
    map(chosen, Animal.class, Dog.class, Vehicle.class, Car.class);
    persist(new Dog());
    persist(new Car());
    rollBack(
        unused ->
            sessions.inTransaction(
                session -> {
                  session.find(Dog.class, 0).tricks = 1;
                  session.find(Car.class, 0).miles = 1;
                }));
    assertThat(query("SELECT tricks, animal.turn, miles, car.turn FROM dog, animal, car"))
        .containsExactly("0 2 0 2");
  }

  @Test
  void aTableOfTheSameNameInAnotherSchemaIsRestoredExactly() throws SQLException {
    open(
        UndoDatabaseKind.H2,
        "CREATE SCHEMA books",
        "CREATE TABLE tally (id INT PRIMARY KEY, upto INT)",
        "CREATE TABLE entry (id INT PRIMARY KEY, turn INT)",
        "INSERT INTO tally VALUES (1, 1)",
        "INSERT INTO entry VALUES (1, 1)");
    mapTo(Entry.class);
    long id = persist(new Entry()).id;
    assertUndone(
        connection -> {
          run(connection, "UPDATE tally SET upto = 2", "UPDATE entry SET turn = 2");
          persist(new Entry());
          sessions.inTransaction(session -> session.find(Entry.class, id).amount = 1);
        },
        "tally",
        "entry");
    assertThat(query("SELECT amount, turn FROM books.entry")).containsExactly("0 2");
    assertThat(persist(new Entry()).id).isEqualTo(id + 2);
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void collectionsGoBack(UndoDatabaseKind chosen) throws SQLException {
    map(chosen, Post.class, Stub.class);
    Stub one = persist(new Stub());
    Post post = new Post();
    post.tags.addAll(List.of("a", "a", "b"));
    post.pages.addAll(List.of("x", "y", "z"));
    post.stubs.addAll(List.of(one, one, persist(new Stub())));
    persist(post);
    String[] tables = {"post", "post_tags", "post_pages", "post_stub", "stub"};
    assertUndone(
        unused ->
            sessions.inTransaction(
                session -> {
                  Post found = session.find(Post.class, 0);
                  found.tags.set(0, "b");
                  found.pages.remove(0);
                  found.stubs.remove(0);
                  found.stubs.add(session.merge(new Stub()));
                }),
        tables);
    assertUndone(
        unused -> sessions.inTransaction(session -> session.remove(session.find(Post.class, 0))),
        tables);
  }

  private void bulk(String hql) {
    sessions.inTransaction(session -> session.createMutationQuery(hql).executeUpdate());
  }

  /** There Hibernate uses a table that all sessions share. */
  @Test
  void bulkStatementsOnJoinedInheritanceAreRefusedBeforeTheyWriteOnH2() throws SQLException {
    map(UndoDatabaseKind.H2, Animal.class, Dog.class);
    persist(new Dog());
    for (String hql : BULK) {
      rollBack(
          unused -> {
            assertThatThrownBy(() -> bulk(hql))
                .hasMessageContaining("Entente cannot undo this statement");
            assertThat(query("SELECT age, tricks FROM animal, dog")).containsExactly("0 0");
          });
    }
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void bulkStatementsOnJoinedInheritanceGoBack(UndoDatabaseKind chosen) throws SQLException {
    if (chosen == UndoDatabaseKind.H2) {
      settings.setProperty(
          "hibernate.query.mutation_strategy",
          "org.hibernate.query.sqm.mutation.internal.inline.InlineMutationStrategy");
    }
    map(chosen, Animal.class, Dog.class);
    persist(new Dog());
    for (String hql : BULK) {
      assertUndone(unused -> bulk(hql), "animal", "dog");
    }
  }
}
