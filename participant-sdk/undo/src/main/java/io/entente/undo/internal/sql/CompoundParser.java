package io.entente.undo.internal.sql;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The shape of a statement that has writes inside its WITH clause. */
final class CompoundParser {
  private CompoundParser() {}

  /** Takes where the clause ends. */
  static StatementShape shape(TokenList tokens, int verb, SqlSyntax syntax) throws SQLException {
    int first = tokens.has(1, "RECURSIVE") ? 2 : 1;
    List<StatementShape.Member> members = new ArrayList<>();
    for (TokenList.Range item : tokens.items(first, verb)) {
      int open = tokens.find(tokens.find(item.from(), "AS"), i -> tokens.get(i).is("("));
      members.add(
          member(
              tokens.get(item.from()).text(),
              tokens.cut(item.from(), item.to()),
              tokens.part(open + 1, tokens.closing(open)),
              syntax));
    }
    StatementShape.Compound compound =
        new StatementShape.Compound(
            tokens.cut(0, first),
            members,
            member("", tokens.cut(verb, tokens.size()), tokens.part(verb, tokens.size()), syntax));
    Set<String> written =
        compound.targets().stream().map(StatementShape.Target::table).collect(Collectors.toSet());
    for (TokenList.Range item : tokens.items(first, verb)) {
      // The rows that it claims in order to write them get their global locks from the write.
      if (IntStream.range(item.from(), item.to()).anyMatch(i -> SelectParser.isLock(tokens, i))
          && Collections.disjoint(written, tokens.names(item.from(), item.to(), i -> true))) {
        throw SqlRefusals.because(
            "it locks rows of a table that it does not write; run the query that locks by itself");
      }
    }
    return compound;
  }

  private static StatementShape.Member member(
      String name, SqlFragment whole, TokenList body, SqlSyntax syntax) throws SQLException {
    int verb = SqlParser.verb(body);
    StatementShape shape;
    if (body.get(verb).is("UPDATE", "DELETE")) {
      shape = UpdateDeleteParser.shape(body, verb, syntax);
    } else if (body.get(verb).is("INSERT")) {
      shape = InsertParser.shape(body, verb, syntax);
    } else if (!body.isQuery(verb)) {
      throw SqlRefusals.because("it has a MERGE beside other writes; run that by itself");
    } else if (name.isEmpty() && !(SelectParser.shape(body, verb) instanceof StatementShape.Read)) {
      throw SqlRefusals.because(
          "it both writes and locks rows; run the query that locks by itself");
    } else {
      shape = new StatementShape.Read();
    }
    int returning = body.findReturning();
    return new StatementShape.Member(
        name, whole, shape, body.cut(0, returning), body.cut(returning + 1, body.size()));
  }
}
