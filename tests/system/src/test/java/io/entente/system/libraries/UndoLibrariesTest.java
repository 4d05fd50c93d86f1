package io.entente.system.libraries;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.undo.UndoDatabaseKind;
import io.entente.undo.UndoRig;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.LockModeType;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.SequenceGenerator;
import jakarta.persistence.Version;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.ibatis.annotations.Delete;
import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Options;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.annotations.Update;
import org.apache.ibatis.mapping.Environment;
import org.apache.ibatis.session.Configuration;
import org.apache.ibatis.session.ExecutorType;
import org.apache.ibatis.session.SqlSession;
import org.apache.ibatis.session.SqlSessionFactory;
import org.apache.ibatis.session.SqlSessionFactoryBuilder;
import org.apache.ibatis.transaction.jdbc.JdbcTransactionFactory;
import org.hibernate.SessionFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.namedparam.NamedParameterJdbcTemplate;
import org.springframework.jdbc.core.simple.SimpleJdbcInsert;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** The SQL that libraries really produce. */
class UndoLibrariesTest extends UndoRig {
  private static final String BASKET =
      "CREATE TABLE basket (id %s PRIMARY KEY, owner VARCHAR(20), version INT)";
  private static final String LINE =
      "CREATE TABLE line (id BIGINT PRIMARY KEY, basket_id INT, n INT, FOREIGN KEY (basket_id)"
          + " REFERENCES basket (id))";

  @Entity(name = "basket")
  static class Basket {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    Integer id;

    String owner;
    @Version int version;

    @OneToMany(mappedBy = "basket", cascade = CascadeType.ALL, orphanRemoval = true)
    List<Line> lines = new ArrayList<>();
  }

  @Entity(name = "line")
  static class Line {
    @Id
    @GeneratedValue
    @SequenceGenerator(sequenceName = "line_ids", allocationSize = 1)
    Long id;

    @ManyToOne Basket basket;
    int n;
  }

  interface Baskets {
    @Insert(
        "<script>INSERT INTO basket (owner, version) VALUES <foreach collection='list' item='b'"
            + " separator=','>(#{b.owner}, 0)</foreach></script>")
    @Options(useGeneratedKeys = true, keyProperty = "id", keyColumn = "id")
    int add(List<Basket> baskets);

    @Insert("INSERT INTO basket (id, owner, version) VALUES (DEFAULT, #{owner}, 0)")
    @Options(useGeneratedKeys = true, keyProperty = "id", keyColumn = "id")
    int addOne(Basket basket);

    @Update(
        "<script>UPDATE basket <set><if test='owner != null'>owner = #{owner},</if> version ="
            + " version + 1,</set> <where>id = #{id}</where></script>")
    int rename(Basket basket);

    @Select("SELECT * FROM basket WHERE id = #{id} FOR UPDATE")
    Map<String, Object> lock(int id);

    @Delete(
        "<script>DELETE FROM line WHERE id IN <foreach collection='list' item='i' open='('"
            + " separator=',' close=')'>#{i}</foreach></script>")
    int dropLines(List<Integer> ids);
  }

  private void prepare(UndoDatabaseKind chosen) throws SQLException {
    open(
        chosen,
        BASKET.formatted(chosen.serial()),
        LINE,
        chosen == UndoDatabaseKind.MYSQL
            ? "CREATE TABLE line_ids AS SELECT 10 AS next_val"
            : "CREATE SEQUENCE line_ids START WITH 10",
        "INSERT INTO basket (owner, version) VALUES ('a', 0), ('b', 0)",
        "INSERT INTO line VALUES (1, 1, 1), (2, 1, 2), (3, 2, 3)");
  }

  private static Basket basket(String owner, int lines) {
    Basket basket = new Basket();
    basket.owner = owner;
    for (int i = 0; i < lines; i++) {
      Line line = new Line();
      line.basket = basket;
      basket.lines.add(line);
    }
    return basket;
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void hibernate(UndoDatabaseKind chosen) throws SQLException {
    prepare(chosen);
    org.hibernate.cfg.Configuration settings =
        new org.hibernate.cfg.Configuration()
            .addAnnotatedClasses(Basket.class, Line.class)
            .setProperty("hibernate.jdbc.batch_size", "10");
    settings.getProperties().put("jakarta.persistence.nonJtaDataSource", wrapped);
    SessionFactory sessions = own(settings.buildSessionFactory());
    List<String> lines = dump("line");
    rollBack(
        unused -> {
          sessions.inTransaction(
              session -> {
                Basket added = basket("c", 3);
                session.persist(added);
                assertThat(added.id).isEqualTo(3);
                Basket first = session.find(Basket.class, 1, LockModeType.PESSIMISTIC_WRITE);
                first.owner = "renamed";
                first.lines.forEach(line -> line.n += 10);
                session.find(Line.class, 3L, LockModeType.PESSIMISTIC_WRITE);
                session.remove(session.find(Basket.class, 2));
              });
          sessions.inTransaction(
              session -> {
                assertThat(
                        session
                            .createSelectionQuery("from basket order by id", Basket.class)
                            .setMaxResults(1)
                            .setLockMode(LockModeType.PESSIMISTIC_WRITE)
                            .list())
                    .hasSize(1);
                assertThat(
                        session
                            .createMutationQuery(
                                "update versioned basket b set b.owner = upper(b.owner) where b.id"
                                    + " > :id")
                            .setParameter("id", 0)
                            .executeUpdate())
                    .isEqualTo(2);
                assertThat(
                        session
                            .createMutationQuery("delete from line l where l.n = 11")
                            .executeUpdate())
                    .isOne();
              });
          assertThat(query("SELECT * FROM basket ORDER BY id"))
              .containsExactly("1 RENAMED 2", "3 C 1");
          assertThat(query("SELECT n FROM line ORDER BY id")).containsExactly("12", "0", "0", "0");
        });
    assertThat(dump("line")).isEqualTo(lines);
    // The version that had reached 2 has gone on counting, once for each update that was undone.
    assertThat(query("SELECT * FROM basket ORDER BY id")).containsExactly("1 a 4", "2 b 0");
    assertThat(locks()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void myBatis(UndoDatabaseKind chosen) throws SQLException {
    prepare(chosen);
    Configuration settings =
        new Configuration(new Environment("test", new JdbcTransactionFactory(), wrapped));
    settings.addMapper(Baskets.class);
    SqlSessionFactory sessions = new SqlSessionFactoryBuilder().build(settings);
    for (ExecutorType type : ExecutorType.values()) {
      assertUndone(
          unused -> {
            try (SqlSession session = sessions.openSession(type)) {
              Baskets baskets = session.getMapper(Baskets.class);
              List<Basket> added = List.of(basket("c", 0), basket("d", 0));
              if (type == ExecutorType.BATCH) {
                added.forEach(baskets::addOne);
              } else {
                baskets.add(added);
              }
              assertThat(baskets.lock(1)).hasSize(3);
              for (Basket each : added) {
                each.owner += "!";
                baskets.rename(each);
              }
              baskets.dropLines(List.of(1, 3));
              session.commit();
            }
            assertThat(query("SELECT owner, version FROM basket ORDER BY id"))
                .containsExactly("a 0", "b 0", "c! 1", "d! 1");
          },
          "basket",
          "line");
    }
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void jdbcTemplate(UndoDatabaseKind chosen) throws SQLException {
    prepare(chosen);
    JdbcTemplate jdbc = new JdbcTemplate(wrapped);
    TransactionTemplate local = new TransactionTemplate(new DataSourceTransactionManager(wrapped));
    TransactionTemplate nested =
        new TransactionTemplate(
            local.getTransactionManager(),
            new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_NESTED));
    assertUndone(
        unused -> {
          assertThat(
                  new SimpleJdbcInsert(jdbc)
                      .withTableName("basket")
                      .usingColumns("owner")
                      .usingGeneratedKeyColumns("id")
                      .withoutTableColumnMetaDataAccess()
                      .executeAndReturnKey(Map.of("owner", "c"))
                      .intValue())
              .isEqualTo(3);
          local.executeWithoutResult(
              status -> {
                assertThat(
                        jdbc.queryForObject(
                            "SELECT n FROM line WHERE id = ? FOR UPDATE", Integer.class, 2))
                    .isEqualTo(2);
                assertThat(
                        jdbc.batchUpdate(
                            "UPDATE line SET n = ? WHERE basket_id = ?",
                            List.of(new Object[] {null, 1}, new Object[] {7, 2})))
                    .containsExactly(2, 1);
                nested.executeWithoutResult(
                    inner -> {
                      jdbc.update("DELETE FROM line");
                      inner.setRollbackOnly();
                    });
                new NamedParameterJdbcTemplate(jdbc)
                    .update("DELETE FROM line WHERE id IN (:ids)", Map.of("ids", List.of(1, 9)));
              });
          assertThat(
                  jdbc.batchUpdate(
                      "UPDATE basket SET version = 1", "INSERT INTO line VALUES (8, 3, 8)"))
              .containsExactly(3, 1);
          assertThatThrownBy(() -> jdbc.update("INSERT INTO line VALUES (8, 3, 8)"))
              .isInstanceOf(DuplicateKeyException.class);
          assertThat(query("SELECT n FROM line ORDER BY id")).containsExactly("null", "7", "8");
        },
        "basket",
        "line");
  }
}
