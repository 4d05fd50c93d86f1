package io.entente.spring.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.spring.GlobalTransactional;
import io.entente.spring.tests.support.Contexts;
import java.io.IOException;
import javax.sql.DataSource;
import net.sf.jsqlparser.JSQLParserException;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;

/** This class path has the JSqlParser that mybatis-plus-jsqlparser brings. */
class OtherSqlParserTest extends Contexts {
  private static final String SQL = "DELETE FROM t WHERE id BETWEEN SYMMETRIC 2 AND 1";

  static class Cleaner {
    @GlobalTransactional
    public void cleanAndFail(JdbcTemplate sql) throws IOException {
      throw new IOException("deleted " + sql.update(SQL));
    }
  }

  @Test
  void theUndoLogParsesWhatTheApplicationsParserCannot() {
    assertThatThrownBy(() -> CCJSqlParserUtil.parse(SQL)).isInstanceOf(JSQLParserException.class);
    withDatabase()
        .withBean(Cleaner.class)
        .run(
            context -> {
              JdbcTemplate sql = new JdbcTemplate(context.getBean(DataSource.class));
              sql.update("INSERT INTO t VALUES (1), (2), (3)");
              assertThatThrownBy(() -> context.getBean(Cleaner.class).cleanAndFail(sql))
                  .hasMessage("deleted 2");
              assertThat(sql.queryForList("SELECT id FROM t", Integer.class))
                  .containsExactlyInAnyOrder(1, 2, 3);
            });
  }
}
