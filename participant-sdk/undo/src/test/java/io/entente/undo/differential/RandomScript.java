package io.entente.undo.differential;

import io.entente.undo.UndoDatabaseKind;
import io.entente.undo.differential.ScriptStep.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Random steps on a schema. */
record RandomScript(RandomSchema schema, SeededChoices dice) {
  private static final int STEPS = 12;
  private static final int ROWS = 7;

  /** Inserts, of which many will fail, and then links between the rows. */
  List<ScriptStep> filling() {
    List<String> texts = new ArrayList<>();
    for (RandomTable table : schema.tables) {
      RandomTerms terms = new RandomTerms(schema, table, dice, dice);
      Stream.generate(() -> new RandomInserts(terms).filling()).limit(ROWS).forEach(texts::add);
    }
    for (RandomTable table : schema.tables) {
      RandomTerms terms = new RandomTerms(schema, table, dice, dice);
      for (RandomTable.Column column : table.columns) {
        for (int i = 0; i < 4 && column.role() == RandomTable.Role.REFERENCE; i++) {
          texts.add(
              "UPDATE %s SET %s = %s WHERE MOD(n, 4) = %d"
                  .formatted(table.name, column.name(), terms.present(column), i));
        }
      }
    }
    return texts.stream()
        .map(text -> new ScriptStep(Kind.ONE, false, false, List.of(text)))
        .toList();
  }

  List<ScriptStep> steps() {
    List<ScriptStep> steps =
        new ArrayList<>(List.of(ScriptStep.of(dice.oneIn(2) ? Kind.AUTO : Kind.MANUAL)));
    while (steps.size() < STEPS) {
      steps.add(
          dice.oneIn(4)
              ? ScriptStep.of(
                  dice.among(
                      List.of(
                          Kind.AUTO,
                          Kind.MANUAL,
                          Kind.COMMIT,
                          Kind.ROLLBACK,
                          Kind.SAVEPOINT,
                          Kind.SAVEPOINT,
                          Kind.BACK,
                          Kind.BACK)))
              : statements());
    }
    return steps;
  }

  private ScriptStep statements() {
    boolean prepared = dice.oneIn(2);
    long shape = dice.seed();
    int kind = dice.below(12);
    if (kind > 2) {
      String text = statement(shape);
      // For other statements, MySQL's drivers make keys up from the count.
      boolean keyed =
          text.startsWith("INSERT")
              && !text.contains("RETURNING")
              && !(schema.kind == UndoDatabaseKind.H2 && hasOddKeys(text))
              && !(schema.kind.isMySql() && text.matches(".*(IGNORE|DUPLICATE|SELECT|«0»).*"));
      return new ScriptStep(Kind.ONE, prepared, keyed && dice.oneIn(2), List.of(text));
    }
    List<String> texts =
        Stream.generate(() -> statement(kind > 0 && prepared ? shape : dice.seed()))
            .limit(3)
            .filter(text -> !text.startsWith("SELECT") && !text.contains("RETURNING"))
            .toList();
    return texts.isEmpty()
        ? statements()
        : new ScriptStep(kind == 0 ? Kind.TEXT : Kind.BATCH, prepared, false, texts);
  }

  /** H2 and the undo log differ in whether such columns are generated keys. */
  private boolean hasOddKeys(String insert) {
    return schema.tables.stream()
        .filter(table -> insert.startsWith("INSERT INTO " + table.name))
        .anyMatch(table -> !table.isPlain());
  }

  private String statement(long seed) {
    SeededChoices shape = new SeededChoices(seed);
    RandomTerms terms = new RandomTerms(schema, shape.among(schema.tables), shape, dice);
    return switch (shape.below(16)) {
      case 0 -> new RandomChanges(terms).lockingRead();
      case 1, 2, 3 -> new RandomChanges(terms).delete();
      case 4, 5, 6 -> new RandomInserts(terms).insert();
      case 7, 8, 9, 10 -> new RandomInserts(terms).upsert();
      default -> new RandomChanges(terms).update();
    };
  }
}
