package io.entente.docs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.SimpleJavaFileObject;

/**
 * A source file that is made of a page's blocks, and knows where each of its lines came from.
 *
 * <p>The blocks are fragments, and go into the page's skeleton: for docs/NAME.md, the resource
 * pages/NAME.java.in. That is the body of a class, which declares what the fragments assume and has
 * a line {@code // BLOCK} for each, in the page's order. All skeletons share the imports in
 * imports.java.in.
 */
final class JavaSource extends SimpleJavaFileObject {
  static final String CLASS = "Example";
  private static final String SLOT = "// BLOCK";

  final String packageName;
  private final StringBuilder text = new StringBuilder();
  private final List<String> places = new ArrayList<>();

  private JavaSource(Block first) {
    super(URI.create("page:///" + first.place()), Kind.SOURCE);
    packageName = "page_" + first.place().replaceAll("\\W", "_");
    add("package " + packageName + ";", first.place());
  }

  static long slots(String skeleton) {
    return skeleton.lines().filter(line -> line.strip().equals(SLOT)).count();
  }

  static JavaSource ofFragments(List<Block> blocks, String skeleton) {
    Block first = blocks.get(0);
    JavaSource source = new JavaSource(first);
    resource("imports.java.in").lines().forEach(line -> source.add(line, "imports.java.in"));
    source.add("public class " + CLASS + " {", skeletonName(first.page()) + ":1");
    Iterator<Block> next = blocks.iterator();
    List<String> lines = skeleton.lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      if (lines.get(i).strip().equals(SLOT)) {
        source.add(next.next());
      } else {
        source.add(lines.get(i), skeletonName(first.page()) + ":" + (i + 1));
      }
    }
    source.add("}", skeletonName(first.page()) + ":" + lines.size());
    return source;
  }

  static String skeletonName(String page) {
    return "pages/" + page.replaceAll("^docs/|\\.md$", "") + ".java.in";
  }

  /** A page's skeleton, which is empty if it has none. */
  static String skeletonOf(String page) {
    return resource(skeletonName(page));
  }

  private static String resource(String name) {
    try (InputStream in = JavaSource.class.getResourceAsStream("/" + name)) {
      return in == null ? "" : new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  String place(long line) {
    return places.get((int) Math.max(1, Math.min(line, places.size())) - 1);
  }

  boolean isOnPage(int line) {
    return !place(line).contains(".java.in");
  }

  /** The innermost of this source's lines that an error has passed through. */
  String place(Throwable error) {
    return place(
        Stream.of(error.getStackTrace())
            .filter(frame -> frame.getClassName().startsWith(packageName + "."))
            .map(StackTraceElement::getLineNumber)
            .findFirst()
            .orElse(1));
  }

  private void add(Block block) {
    List<String> lines = block.text().lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      add(lines.get(i), block.place(i));
    }
  }

  private void add(String line, String place) {
    text.append(line).append('\n');
    places.add(place);
  }

  @Override
  public CharSequence getCharContent(boolean ignoreEncodingErrors) {
    return text;
  }

  /** The file has no name that its class could match. */
  @Override
  public boolean isNameCompatible(String simpleName, Kind kind) {
    return kind == Kind.SOURCE && !simpleName.endsWith("-info");
  }
}
