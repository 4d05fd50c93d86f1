package io.entente.docs;

import io.entente.sdk.Entente;
import io.entente.testkit.TestCoordinator;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.ToolProvider;
import org.h2.jdbcx.JdbcConnectionPool;

/**
 * Compiles all Java blocks at once against the SDK, with warnings as errors. Where a {@linkplain
 * JavaSource skeleton} has a method {@code static void run(Entente, DataSource)}, it then calls
 * that with a coordinator and an H2 database of the page's own.
 */
final class JavaBlocks {
  private final UnaryOperator<String> skeletons;
  private final Path classes;
  private final List<String> problems = new ArrayList<>();

  JavaBlocks(UnaryOperator<String> skeletons, Path classes) {
    this.skeletons = skeletons;
    this.classes = classes;
  }

  List<String> problems(List<Block> blocks) throws Exception {
    List<JavaSource> examples = examples(blocks);
    List<JavaSource> sources = new ArrayList<>(examples);
    blocks.stream().filter(JavaSource::isProgram).map(JavaSource::ofProgram).forEach(sources::add);
    if (!sources.isEmpty() && compile(sources)) {
      try (URLClassLoader loader =
          new URLClassLoader(new URL[] {classes.toUri().toURL()}, getClass().getClassLoader())) {
        for (JavaSource source : examples) {
          Class<?> example = loader.loadClass(source.packageName + "." + JavaSource.CLASS);
          for (Method method : example.getDeclaredMethods()) {
            if (method.getName().equals("run")) {
              run(source, method);
            }
          }
        }
      }
    }
    return problems;
  }

  private List<JavaSource> examples(List<Block> blocks) {
    Map<String, List<Block>> pages = new LinkedHashMap<>();
    blocks.stream()
        .filter(block -> !JavaSource.isProgram(block))
        .forEach(
            block -> pages.computeIfAbsent(block.page(), page -> new ArrayList<>()).add(block));
    List<JavaSource> examples = new ArrayList<>();
    pages.forEach(
        (page, fragments) -> {
          String skeleton = skeletons.apply(page);
          if (JavaSource.slots(skeleton) == fragments.size()) {
            examples.add(JavaSource.ofFragments(fragments, skeleton));
          } else {
            problems.add(
                "%s: the page has %d fragments, and tests/docs/src/test/resources/%s has places for %d"
                    .formatted(
                        fragments.get(0).place(),
                        fragments.size(),
                        JavaSource.skeletonName(page),
                        JavaSource.slots(skeleton)));
          }
        });
    return examples;
  }

  private boolean compile(List<JavaSource> sources) {
    DiagnosticCollector<JavaFileObject> found = new DiagnosticCollector<>();
    List<String> options =
        List.of(
            "-d", classes.toString(),
            "-cp", System.getProperty("java.class.path"),
            "-proc:none", "-Xlint:deprecation,removal,unchecked,rawtypes");
    boolean compiled =
        ToolProvider.getSystemJavaCompiler()
            .getTask(null, null, found, options, null, sources)
            .call();
    for (Diagnostic<? extends JavaFileObject> each : found.getDiagnostics()) {
      String place =
          each.getSource() instanceof JavaSource source
              ? source.place(each.getLineNumber())
              : "javac";
      problems.add(place + ": " + each.getMessage(Locale.ROOT));
    }
    return compiled;
  }

  private void run(JavaSource source, Method method) throws IllegalAccessException {
    JdbcConnectionPool database =
        JdbcConnectionPool.create("jdbc:h2:mem:" + UUID.randomUUID(), "", "");
    try (TestCoordinator coordinator = TestCoordinator.start()) {
      Entente entente = coordinator.connect("shop");
      method.setAccessible(true);
      method.invoke(null, entente, database);
    } catch (InvocationTargetException e) {
      problems.add(source.place(e.getCause()) + ": " + e.getCause());
    } finally {
      database.dispose();
    }
  }
}
