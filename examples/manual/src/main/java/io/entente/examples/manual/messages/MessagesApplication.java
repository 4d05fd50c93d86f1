package io.entente.examples.manual.messages;

import io.entente.sdk.Entente;
import io.entente.sdk.Resource;
import io.entente.spring.Serves;
import io.entente.spring.TransactionalOutbox;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Gives welcome points to each user whose registration has committed. */
@SpringBootApplication
public class MessagesApplication {
  static final Resource<String, Void> WELCOME =
      Resource.of("points.welcome", String.class, Void.class);

  @Service
  static class Users {
    @Autowired JdbcTemplate sql;
    @Autowired Entente entente;
    @Autowired TransactionalOutbox outbox;

    @Transactional
    public void register(String name, int age) {
      sql.update("INSERT INTO member VALUES (?)", name);
      outbox.send(entente.message().to("points", WELCOME, name));
      if (age < 18) {
        throw new IllegalArgumentException(name + " is too young");
      }
    }
  }

  @Service
  static class Points {
    @Autowired JdbcTemplate sql;

    @Serves("points.welcome")
    public void welcome(String name) {
      sql.update("INSERT INTO points VALUES (?, 100)", name);
    }
  }

  public static void main(String[] args) throws InterruptedException {
    try (var context = SpringApplication.run(MessagesApplication.class, args)) {
      JdbcTemplate sql = context.getBean(JdbcTemplate.class);
      sql.execute("CREATE TABLE member (name VARCHAR(9) PRIMARY KEY)");
      sql.execute("CREATE TABLE points (name VARCHAR(9) PRIMARY KEY, points INT)");

      Users users = context.getBean(Users.class);
      try {
        users.register("Bob", 12);
      } catch (IllegalArgumentException e) {
        System.out.println("Rolled back: " + e.getMessage());
      }
      users.register("Ann", 30);

      while (sql.queryForList("SELECT * FROM points").isEmpty()) {
        Thread.sleep(50); // The sender does not wait for the delivery.
      }
      System.out.println(sql.queryForList("SELECT * FROM points"));
    }
  }
}
