package io.entente.spring.tests.support;

import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import java.util.List;
import java.util.UUID;
import org.apache.ibatis.annotations.Mapper;
import org.apache.ibatis.annotations.Update;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/** Three counters, each written in its own way: by JdbcTemplate, by JPA and by MyBatis. */
@Component
public class CounterStore {
  @Autowired JdbcTemplate sql;
  @Autowired Counters counters;
  @PersistenceContext EntityManager entities;

  @Mapper
  interface Counters {
    @Update("UPDATE tally SET amount = amount + #{by} WHERE id = 'mybatis'")
    void add(int by);
  }

  @Transactional
  public void add(int by) {
    sql.update("UPDATE tally SET amount = amount + ? WHERE id = 'jdbc'", by);
    counters.add(by);
    entities.find(CounterEntity.class, "jpa").amount += by;
  }

  public List<Integer> amounts() {
    return sql.queryForList("SELECT amount FROM tally ORDER BY id", Integer.class);
  }

  public void note(String text) {
    sql.update("INSERT INTO note VALUES (?, ?)", UUID.randomUUID().toString(), text);
  }

  public List<String> notes() {
    return sql.queryForList("SELECT words FROM note ORDER BY words", String.class);
  }

  public void reset() {
    sql.update("UPDATE tally SET amount = 0");
    sql.update("DELETE FROM note");
  }
}
