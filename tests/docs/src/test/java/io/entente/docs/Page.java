package io.entente.docs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.IndentedCodeBlock;
import org.commonmark.node.Node;
import org.commonmark.parser.IncludeSourceSpans;
import org.commonmark.parser.Parser;

/** A Markdown file, named by its path from the root of the checkout. */
record Page(String name, Node document) {
  static final Path ROOT = Path.of("../..").toAbsolutePath().normalize();

  static Page of(String name, String markdown) {
    return new Page(
        name,
        Parser.builder()
            .extensions(List.of(TablesExtension.create()))
            .includeSourceSpans(IncludeSourceSpans.BLOCKS_AND_INLINES)
            .build()
            .parse(markdown));
  }

  static Page read(Path file) throws IOException {
    return of(ROOT.relativize(file).toString().replace('\\', '/'), Files.readString(file));
  }

  /** The pages at the root and under docs/. */
  static List<Page> all() throws IOException {
    List<Page> pages = new ArrayList<>();
    try (Stream<Path> files = Stream.concat(Files.list(ROOT), Files.walk(ROOT.resolve("docs")))) {
      for (Path file : files.filter(each -> each.toString().endsWith(".md")).sorted().toList()) {
        pages.add(read(file));
      }
    }
    return pages;
  }

  /** The fenced blocks, and the indented ones, which have no language. */
  List<Block> blocks() {
    List<Block> blocks = new ArrayList<>();
    for (Node node : within(document).toList()) {
      if (node instanceof FencedCodeBlock code) {
        blocks.add(new Block(name, line(code) + 1, code.getInfo(), code.getLiteral()));
      } else if (node instanceof IndentedCodeBlock code) {
        blocks.add(new Block(name, line(code), "", code.getLiteral()));
      }
    }
    return blocks;
  }

  /** A node and all below it, in the order of the text. */
  static Stream<Node> within(Node node) {
    return Stream.concat(
        Stream.of(node),
        Stream.iterate(node.getFirstChild(), child -> child != null, Node::getNext)
            .flatMap(Page::within));
  }

  static int line(Node node) {
    return node.getSourceSpans().get(0).getLineIndex() + 1;
  }
}
