package io.entente.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import javax.lang.model.element.Modifier;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** The types that a folder of sources offers: public or protected, and in no internal package. */
final class Sources {
  private final SortedMap<String, Boolean> documented = new TreeMap<>();

  Sources(Path folder) throws IOException {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, UTF_8);
        Stream<Path> all = Files.walk(folder)) {
      List<Path> java = all.filter(file -> file.toString().endsWith(".java")).toList();
      JavacTask task =
          (JavacTask)
              compiler.getTask(
                  null,
                  files,
                  null,
                  List.of("-proc:none"),
                  null,
                  files.getJavaFileObjectsFromPaths(java));
      for (CompilationUnitTree unit : task.parse()) {
        if (!isInternal(unit.getPackageName() + ".")) {
          collect(
              Trees.instance(task),
              new TreePath(unit),
              unit.getPackageName().toString(),
              unit.getTypeDecls());
        }
      }
    }
  }

  static boolean isInternal(String text) {
    return text.contains(".internal.");
  }

  Set<String> types() {
    return documented.keySet();
  }

  List<String> undocumented() {
    return types().stream().filter(type -> !documented.get(type)).toList();
  }

  private void collect(Trees trees, TreePath parent, String prefix, List<? extends Tree> members) {
    Tree.Kind owner = parent.getLeaf().getKind();
    for (Tree member : members) {
      if (member instanceof ClassTree type && isOffered(type, owner)) {
        TreePath path = new TreePath(parent, type);
        String name = prefix + "." + type.getSimpleName();
        String comment = trees.getDocComment(path);
        documented.put(name, comment != null && !comment.isBlank());
        collect(trees, path, name, type.getMembers());
      }
    }
  }

  private static boolean isOffered(ClassTree type, Tree.Kind owner) {
    Set<Modifier> flags = type.getModifiers().getFlags();
    return flags.contains(Modifier.PUBLIC)
        || flags.contains(Modifier.PROTECTED)
        || owner == Tree.Kind.INTERFACE
        || owner == Tree.Kind.ANNOTATION_TYPE;
  }
}
