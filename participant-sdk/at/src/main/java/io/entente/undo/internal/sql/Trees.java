package io.entente.undo.internal.sql;

import io.entente.protocol.internal.Text;
import io.entente.shaded.internal.jsqlparser.parser.CCJSqlParserUtil;
import io.entente.shaded.internal.jsqlparser.parser.ParseException;
import io.entente.shaded.internal.jsqlparser.schema.Column;
import io.entente.shaded.internal.jsqlparser.schema.Table;
import io.entente.shaded.internal.jsqlparser.statement.Statement;
import io.entente.shaded.internal.jsqlparser.statement.update.UpdateSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** JSqlParser's trees of masked statements. */
final class Trees {
  /** The parser's second way takes time that grows exponentially with the depth of brackets. */
  private static final int MAX_COMPLEX_DEPTH = 8;

  private Trees() {}

  static <T> T parse(String masked, Class<T> type) throws SQLException {
    Statement tree;
    try {
      tree = parse(masked);
    } catch (ParseException | RuntimeException | StackOverflowError e) {
      throw Refusal.because("it does not parse: " + Text.cause(e).lines().findFirst().orElse(""));
    }
    if (!type.isInstance(tree)) {
      throw Refusal.because(
          "it is not one plain "
              + type.getSimpleName().replace("Plain", "").toUpperCase(Locale.ROOT));
    }
    return type.cast(tree);
  }

  private static Statement parse(String masked) throws ParseException {
    try {
      return CCJSqlParserUtil.newParser(masked).withAllowComplexParsing(false).Statement();
    } catch (ParseException e) {
      if (CCJSqlParserUtil.getNestingDepth(masked) > MAX_COMPLEX_DEPTH) {
        throw e;
      }
      return CCJSqlParserUtil.newParser(masked).withAllowComplexParsing(true).Statement();
    }
  }

  static Shape.Target target(Tokens tokens, Table table) {
    String name = tokens.unmask(table.getFullyQualifiedName());
    return new Shape.Target(
        name,
        table.getAlias() == null ? name : tokens.unmask(table.getAlias().getName()),
        Tokens.unquote(tokens.unmask(table.getName())).toLowerCase(Locale.ROOT));
  }

  static String name(Tokens tokens, Column column) {
    return Tokens.unquote(tokens.unmask(column.getColumnName()));
  }

  static List<Shape.Assignment> assignments(Tokens tokens, List<UpdateSet> sets, boolean upsert) {
    List<Shape.Assignment> all = new ArrayList<>();
    for (UpdateSet set : sets) {
      for (Column column : set.getColumns()) {
        String value = tokens.unmask(set.getValues().toString()).replaceAll("[\"`\\s]", "");
        String name = name(tokens, column);
        String own = Pattern.quote(name);
        all.add(
            new Shape.Assignment(
                name,
                value.matches(
                    "(?i)(\\w+\\.)?"
                        + own
                        + (upsert ? "|(VALUES?|LAST_INSERT_ID)\\(" + own + "\\)" : ""))));
      }
    }
    return all;
  }

  static boolean isEmpty(@Nullable List<?> list) {
    return list == null || list.isEmpty();
  }
}
