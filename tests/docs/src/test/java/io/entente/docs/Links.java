package io.entente.docs;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.commonmark.ext.heading.anchor.IdGenerator;
import org.commonmark.node.Code;
import org.commonmark.node.Heading;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.commonmark.node.Node;
import org.commonmark.node.Text;

/** A relative link must lead to a file of the checkout, and its anchor to a heading there. */
final class Links {
  private Links() {}

  static List<String> problems(Page page) throws IOException {
    List<String> problems = new ArrayList<>();
    for (Node node : Page.within(page.document()).toList()) {
      String target =
          node instanceof Link link
              ? link.getDestination()
              : node instanceof Image image ? image.getDestination() : null;
      if (target != null && !resolves(page, URI.create(target))) {
        problems.add(page.name() + ":" + Page.line(node) + ": nothing is at " + target);
      }
    }
    return problems;
  }

  private static boolean resolves(Page from, URI link) throws IOException {
    if (link.isAbsolute()) {
      return true;
    } else if (link.getPath().isEmpty()) {
      return anchors(from).contains(link.getFragment());
    }
    Path file = Page.ROOT.resolve(from.name()).resolveSibling(link.getPath()).normalize();
    return file.startsWith(Page.ROOT)
        && Files.exists(file)
        && (link.getFragment() == null || anchors(Page.read(file)).contains(link.getFragment()));
  }

  private static List<String> anchors(Page page) {
    IdGenerator ids = IdGenerator.builder().build();
    return Page.within(page.document())
        .filter(Heading.class::isInstance)
        .map(heading -> Page.within(heading).map(Links::words).collect(Collectors.joining()))
        .map(ids::generateId)
        .toList();
  }

  private static String words(Node node) {
    return node instanceof Text text
        ? text.getLiteral()
        : node instanceof Code code ? code.getLiteral() : "";
  }
}
