package io.entente.examples.manual.tcc;

import io.entente.sdk.Rejected;
import io.entente.spring.GlobalTransactional;
import io.entente.spring.TccBranch;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Service;

/** Moves money between accounts with Try, Confirm and Cancel. */
@SpringBootApplication
public class TccApplication {
  @Service
  static class Accounts {
    @Autowired JdbcTemplate sql;

    @TccBranch(value = "accounts.debit", confirm = "spend", cancel = "release")
    public void debit(String id, long amount) {
      String hold = "UPDATE account SET held = held + ? WHERE id = ? AND balance - held >= ?";
      if (amount < 1 || sql.update(hold, amount, id, amount) == 0) {
        throw new Rejected(id + " cannot pay " + amount);
      }
    }

    public void spend(String id, long amount) {
      String spend = "UPDATE account SET balance = balance - ?, held = held - ? WHERE id = ?";
      sql.update(spend, amount, amount, id);
    }

    public void release(String id, long amount) {
      sql.update("UPDATE account SET held = held - ? WHERE id = ?", amount, id);
    }

    @TccBranch(value = "accounts.credit", confirm = "deposit", cancel = "skip")
    public void credit(String id, long amount) {
      if (sql.queryForList("SELECT id FROM account WHERE id = ?", id).isEmpty()) {
        throw new Rejected("there is no account " + id);
      }
    }

    public void deposit(String id, long amount) {
      sql.update("UPDATE account SET balance = balance + ? WHERE id = ?", amount, id);
    }

    public void skip(String id, long amount) {}
  }

  @Service
  static class Bank {
    @Autowired Accounts accounts;

    @GlobalTransactional
    public void transfer(String from, String to, long amount) {
      accounts.debit(from, amount);
      accounts.credit(to, amount);
    }
  }

  public static void main(String[] args) {
    try (var context = SpringApplication.run(TccApplication.class, args)) {
      JdbcTemplate sql = context.getBean(JdbcTemplate.class);
      sql.execute("CREATE TABLE account (id VARCHAR(9) PRIMARY KEY, balance INT, held INT)");
      sql.update("INSERT INTO account VALUES ('ann', 100, 0), ('bob', 0, 0)");

      Bank bank = context.getBean(Bank.class);
      bank.transfer("ann", "bob", 30);
      try {
        bank.transfer("ann", "eve", 50);
      } catch (Rejected e) {
        System.out.println("Rolled back: " + e.getMessage());
      }
      sql.queryForList("SELECT * FROM account").forEach(System.out::println);
    }
  }
}
