package io.entente.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each check finds a mistake, and names its page and line. */
class MistakesTest {
  private static final String SKELETON =
      """
      static void run(Entente entente, DataSource dataSource) {
        // BLOCK
      }
      """;

  @TempDir Path scratch;

  @ParameterizedTest
  @CsvSource(
      delimiter = '¦',
      quoteCharacter = '`',
      textBlock =
          """
          cli      ¦ rust       ¦ fn main() {}                               ¦ no check for the language
          cli      ¦ ``         ¦ entente serve                              ¦ no check for the language
          new      ¦ java       ¦ int i;                                     ¦ has places for 0
          new      ¦ java from=Orders.java ¦ charge(cash);                   ¦ does not have these lines
          new      ¦ java from=Absent.java ¦ charge(card);                   ¦ files named Absent.java
          cli      ¦ sh         ¦ entente tx lisst                           ¦ lisst
          cli      ¦ sh         ¦ a=b bin/entente serve --prot 1 &           ¦ --prot
          cli      ¦ sh         ¦ cd x && entente tx show > out # XID        ¦ XID
          cli      ¦ sh         ¦ entente tx show ...                        ¦ given whole
          cli      ¦ sh         ¦ entnete serve                              ¦ no check for the program
          cli      ¦ sh         ¦ bin/absent                                 ¦ no script
          cli      ¦ sh         ¦ curl localhost:7441/v1/absent              ¦ no route for get
          cli      ¦ sh         ¦ curl localhost:7441/v1/locks -d '{}'       ¦ no route for post
          cli      ¦ sh         ¦ curl localhost:7441/v1/calls/a -d '{a: 1}' ¦ Unexpected character
          cli      ¦ json       ¦ {}                                         ¦ no check for this page
          reference/http-api ¦ json       ¦ {"mode": "tcc", "open": true, "lables": 1} ¦ lables
          extras/jobs ¦ yaml       ¦ {crone: 1}                                 ¦ crone
          extras/rules ¦ yaml       ¦ limits: [{perSec: 1}]                      ¦ perSec
          reference/settings ¦ yaml       ¦ prot: 1                                    ¦ prot
          reference/settings ¦ yaml       ¦ timeout: soon                              ¦ soon
          operate/alerts ¦ json       ¦ {"state": "firing"}                        ¦ state
          internals/formats ¦ json       ¦ {"undo":1,"tables":[],"changes":[],"x":1}  ¦ what the product writes
          spring   ¦ properties ¦ entente.server=a:1                         ¦ entente.server
          spring   ¦ properties ¦ entente.patience=long                      ¦ entente.patience
          barrier  ¦ sql        ¦ SELECT status FROM entente_barrier;        ¦ STATUS
          spring   ¦ xml        ¦ <dependency>                               ¦ must be terminated
          spring   ¦ xml        ¦ <d><groupId>io.entente</groupId><artifactId>entente-at</artifactId></d> ¦ entente-at
          spring   ¦ xml        ¦ <d><groupId>io.entente</groupId><artifactId>entente-sdk</artifactId><version>0.0</version></d> ¦ "0.0"
          """)
  void inABlock(String page, String language, String code, String cause) throws Exception {
    List<Block> blocks = blocks(page, language, code);
    assertThat(BlockChecks.problems(blocks.get(0).language(), blocks, scratch))
        .singleElement()
        .asString()
        .startsWith("docs/" + page + ".md:4: ")
        .contains(cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '¦',
      textBlock =
          """
          entente.absent();              ¦ cannot find symbol
          entente.outcome(...);          ¦ illegal start of expression
          List raw = List.of();          ¦ raw type
          entente.tcc("no spaces").run(); ¦ EntenteException
          """)
  void inAFragment(String code, String cause) throws Exception {
    assertThat(
            new JavaBlocks(page -> SKELETON, scratch)
                .problems(blocks("new", "java", "int fine = 1;\n" + code)))
        .first()
        .asString()
        .startsWith("docs/new.md:5: ")
        .contains(cause);
  }

  @Test
  void inALineThatNeverRuns() throws Exception {
    String code = "if (dataSource == null) {\n  entente.close();\n}";
    assertThat(new JavaBlocks(page -> SKELETON, scratch).problems(blocks("new", "java", code)))
        .containsExactly("docs/new.md:5: no test runs this line");
  }

  @Test
  void inACommandAfterOneOfSeveralLines() throws Exception {
    String code = "entente tx list \\\n  --stuck\nentente tx list --stuk";
    assertThat(BlockChecks.problems("sh", blocks("cli", "sh", code), scratch))
        .singleElement()
        .asString()
        .startsWith("docs/cli.md:6: ");
  }

  @Test
  void anIndentedBlockHasNoLanguage() {
    assertThat(Page.of("a.md", "Text\n\n    code\n").blocks())
        .containsExactly(new Block("a.md", 3, "", "code\n"));
  }

  @Test
  void inLinks() throws IOException {
    String markdown =
        """
        # The `Entente` client's [page](README.md)
        [a](#the-entente-clients-page), [b](reference/sdk.md#sdk), [c](../bin), [d](https://example.org/x)
        [e](absent.md)
        [f](#absent)

        | in a table |
        |---|
        | [g](README.md#absent) ![h](absent.png) |
        """;
    assertThat(Links.problems(Page.of("docs/new.md", markdown)))
        .containsExactly(
            "docs/new.md:3: nothing is at absent.md",
            "docs/new.md:4: nothing is at #absent",
            "docs/new.md:8: nothing is at README.md#absent",
            "docs/new.md:8: nothing is at absent.png");
  }

  private static List<Block> blocks(String page, String language, String code) {
    return Page.of("docs/" + page + ".md", "# Title\n\n```" + language + "\n" + code + "\n```\n")
        .blocks();
  }
}
