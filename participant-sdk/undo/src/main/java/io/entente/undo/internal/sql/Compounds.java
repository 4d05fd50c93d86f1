package io.entente.undo.internal.sql;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The shape of a statement that has writes inside its WITH clause. */
final class Compounds {
  private Compounds() {}

  /** Takes where the clause ends. */
  static Shape shape(Tokens tokens, int verb, Syntax syntax) throws SQLException {
    int first = tokens.has(1, "RECURSIVE") ? 2 : 1;
    List<Shape.Member> members = new ArrayList<>();
    for (Tokens.Range item : tokens.items(first, verb)) {
      int open = tokens.find(tokens.find(item.from(), "AS"), i -> tokens.get(i).is("("));
      members.add(
          member(
              tokens.get(item.from()).text(),
              tokens.cut(item.from(), item.to()),
              tokens.part(open + 1, tokens.closing(open)),
              syntax));
    }
    Shape.Compound compound =
        new Shape.Compound(
            tokens.cut(0, first),
            members,
            member("", tokens.cut(verb, tokens.size()), tokens.part(verb, tokens.size()), syntax));
    Set<String> written =
        compound.targets().stream().map(Shape.Target::table).collect(Collectors.toSet());
    for (Tokens.Range item : tokens.items(first, verb)) {
      // The rows that it claims in order to write them get their global locks from the write.
      if (IntStream.range(item.from(), item.to()).anyMatch(i -> Selects.isLock(tokens, i))
          && Collections.disjoint(written, tokens.names(item.from(), item.to(), i -> true))) {
        throw Refusal.because(
            "it locks rows of a table that it does not write; run the query that locks by itself");
      }
    }
    return compound;
  }

  private static Shape.Member member(String name, Fragment whole, Tokens body, Syntax syntax)
      throws SQLException {
    int verb = Parser.verb(body);
    Shape shape;
    if (body.get(verb).is("UPDATE", "DELETE")) {
      shape = Modifications.shape(body, verb, syntax);
    } else if (body.get(verb).is("INSERT")) {
      shape = Inserts.shape(body, verb, syntax);
    } else if (!body.isQuery(verb)) {
      throw Refusal.because("it has a MERGE beside other writes; run that by itself");
    } else if (name.isEmpty() && !(Selects.shape(body, verb) instanceof Shape.Read)) {
      throw Refusal.because("it both writes and locks rows; run the query that locks by itself");
    } else {
      shape = new Shape.Read();
    }
    int returning = body.findReturning();
    return new Shape.Member(
        name, whole, shape, body.cut(0, returning), body.cut(returning + 1, body.size()));
  }
}
