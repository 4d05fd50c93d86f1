package io.entente.spring.tests.startup;

import io.entente.spring.GlobalTransactional;
import io.entente.spring.OutsideTransaction;
import io.entente.spring.tests.startup.EscapeContexts.Service;
import io.entente.spring.tests.startup.EscapeContexts.Starts;
import io.entente.spring.tests.startup.EscapeContexts.Stops;
import java.util.concurrent.CompletableFuture;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;

/** Beans that call an {@code @OutsideTransaction} method, with or without its proxy. */
final class OutsideCases {
  private OutsideCases() {}

  @Stops({"JdbcTemplate.update", "move the method to another bean"})
  static class SqlOnThis extends Service {

    @GlobalTransactional
    public void run() {
      audit();
    }

    @OutsideTransaction
    public void audit() {
      write();
    }
  }

  @Stops({"SqlInStaticMethod.audit without a proxy", "move the method to another bean"})
  static class SqlInStaticMethod extends Service {

    @GlobalTransactional
    public void run() {
      audit(sql);
    }

    @OutsideTransaction
    private static void audit(JdbcTemplate sql) {
      sql.update("DELETE FROM t");
    }
  }

  @Stops({"RestTemplate.delete", "move the method to another bean"})
  static class CarryingClient extends Service {
    @Autowired RestTemplate template;

    @GlobalTransactional
    public void run() {
      audit();
    }

    @OutsideTransaction
    private void audit() {
      template.delete(URL);
    }
  }

  @Stops({"JdbcTemplate.update", "move the method to another bean"})
  static class OnCarryingExecutor extends Service {

    @GlobalTransactional
    public void run() {
      pool.execute(this::audit);
    }

    @OutsideTransaction
    void audit() {
      write();
    }
  }

  static class Audit extends Service {
    @OutsideTransaction
    public void note() {
      write();
    }
  }

  @Starts(with = Audit.class)
  static class NothingCarries extends Service {
    @Autowired Audit audit;

    @GlobalTransactional
    public void run() {
      audit.note();
      attempt();
      CompletableFuture.runAsync(this::save);
    }

    @OutsideTransaction
    void save() {
      write();
    }

    @OutsideTransaction
    void attempt() {
      CompletableFuture.runAsync(this::write);
      new Thread(this::write).start();
      new RestTemplate().delete(URL);
      RestClient.create().post().uri(URL).retrieve().toBodilessEntity();
      audit.note();
    }
  }
}
