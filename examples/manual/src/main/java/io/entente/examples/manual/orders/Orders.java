package io.entente.examples.manual.orders;

import io.entente.sdk.Rejected;
import io.entente.spring.GlobalTransactional;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Service;
import org.springframework.web.client.RestClient;

@Service
class Orders {
  private final JdbcTemplate sql;
  private final RestClient stock;
  private final Semaphore declines = new Semaphore(0);

  Orders(JdbcTemplate sql, RestClient.Builder http, @Value("${stock.url}") String stockUrl) {
    this.sql = sql;
    this.stock = http.baseUrl(stockUrl).build();
  }

  @GlobalTransactional(xid = "'order-' + #id")
  public void place(long id, int count, String card) {
    sql.update("INSERT INTO orders VALUES (?, ?)", id, count);
    stock.post().uri("/take?count={count}", count).retrieve().toBodilessEntity();
    checkCard(card);
  }

  public List<Long> ids() {
    return sql.queryForList("SELECT id FROM orders ORDER BY id", Long.class);
  }

  public void declinePendingCard() {
    declines.release();
  }

  /** Accepts only the card "good". The card "pending" waits until someone declines it. */
  private void checkCard(String card) {
    if (card.equals("pending")) {
      declines.acquireUninterruptibly();
    }
    if (!card.equals("good")) {
      throw new Rejected("the card was declined");
    }
  }
}
