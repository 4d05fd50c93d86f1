package io.entente.examples.manual.idempotence;

import io.entente.spring.Idempotent;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Books a deposit once, however often its request arrives. */
@SpringBootApplication
public class IdempotenceApplication {
  @Service
  static class Deposits {
    @Autowired JdbcTemplate sql;

    @Idempotent(key = "#requestId")
    @Transactional
    public String deposit(String requestId, long amount) {
      sql.update("INSERT INTO deposit VALUES (?)", amount);
      return "received " + amount;
    }
  }

  public static void main(String[] args) {
    try (var context = SpringApplication.run(IdempotenceApplication.class, args)) {
      JdbcTemplate sql = context.getBean(JdbcTemplate.class);
      sql.execute("CREATE TABLE deposit (amount INT)");

      Deposits deposits = context.getBean(Deposits.class);
      System.out.println(deposits.deposit("request-1", 100));
      System.out.println(deposits.deposit("request-1", 100));
      System.out.println(sql.queryForList("SELECT * FROM deposit"));
    }
  }
}
