package io.entente.openapi;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** The Javadoc of the server's records, as the plain sentences of openapi.yaml. */
final class Javadocs {
  private final Map<String, String> byType = new HashMap<>();

  Javadocs() throws IOException {
    read(Path.of("../../coordinator/src/main/java"));
    read(Path.of("../../protocol/src/main/java"));
  }

  private void read(Path folder) throws IOException {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, UTF_8);
        Stream<Path> all = Files.walk(folder)) {
      List<Path> sources = all.filter(file -> file.toString().endsWith(".java")).toList();
      JavacTask task =
          (JavacTask)
              compiler.getTask(
                  null,
                  files,
                  null,
                  List.of("-proc:none"),
                  null,
                  files.getJavaFileObjectsFromPaths(sources));
      Trees trees = Trees.instance(task);
      for (CompilationUnitTree unit : task.parse()) {
        new TreePathScanner<Void, String>() {
          @Override
          public Void visitClass(ClassTree type, String outer) {
            String name = outer + "." + type.getSimpleName();
            String comment = trees.getDocComment(getCurrentPath());
            byType.put(name, comment == null ? "" : comment.replaceAll("\\s+", " "));
            return super.visitClass(type, name);
          }
        }.scan(unit, unit.getPackageName().toString());
      }
    }
  }

  /** The first paragraph, less what it says to those who maintain the record. */
  String of(Class<?> type) {
    return plain(comment(type).split("@param|<p>")[0].replaceAll("Component names[^.]*\\.", ""));
  }

  String of(RecordComponent field) {
    String[] around = comment(field.getDeclaringRecord()).split("@param " + field.getName() + " ");
    String text = around.length == 1 ? "" : plain(around[1].split("@param")[0]);
    // A name such as onCommit keeps its letters.
    return text.isEmpty()
        ? ""
        : (text.matches("[a-z]+[A-Z].*")
                ? text
                : Character.toUpperCase(text.charAt(0)) + text.substring(1))
            + ".";
  }

  private String comment(Class<?> type) {
    return byType.getOrDefault(type.getCanonicalName(), "");
  }

  private static String plain(String javadoc) {
    return javadoc.replaceAll("\\{@\\w+ (?:\\w*#)?([^}]*)}", "$1").replaceAll(" +", " ").strip();
  }
}
