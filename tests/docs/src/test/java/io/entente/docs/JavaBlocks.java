package io.entente.docs;

import io.entente.sdk.Entente;
import io.entente.testkit.TestCoordinator;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import javax.sql.DataSource;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.ToolProvider;
import org.h2.jdbcx.JdbcConnectionPool;
import org.jspecify.annotations.Nullable;
import org.opentest4j.TestAbortedException;

/**
 * Compiles all Java fragments against the SDK, with warnings as errors, and runs them. Each page's
 * {@linkplain JavaSource skeleton} has a static method {@code run}, which may take a coordinator, a
 * client of it, an H2 database and a folder. It must make every line of the page's code run.
 */
final class JavaBlocks {
  private final UnaryOperator<String> skeletons;
  private final Path classes;
  private final List<String> problems = new ArrayList<>();
  private @Nullable TestAbortedException skipped;

  JavaBlocks(UnaryOperator<String> skeletons, Path classes) {
    this.skeletons = skeletons;
    this.classes = classes;
  }

  List<String> problems(List<Block> blocks) throws Exception {
    List<JavaSource> examples = examples(blocks);
    if (!examples.isEmpty() && compile(examples)) {
      ClassLoader before = Thread.currentThread().getContextClassLoader();
      try (LineCoverage coverage = new LineCoverage(classes);
          URLClassLoader loader = new URLClassLoader(new URL[] {classes.toUri().toURL()}, before)) {
        Thread.currentThread().setContextClassLoader(loader);
        for (JavaSource source : examples) {
          if (run(source, loader.loadClass(source.packageName + "." + JavaSource.CLASS))) {
            coverage.missed(source.packageName).stream()
                .filter(source::isOnPage)
                .forEach(line -> problems.add(source.place(line) + ": no test runs this line"));
          }
        }
      } finally {
        Thread.currentThread().setContextClassLoader(before);
      }
    }
    if (problems.isEmpty() && skipped != null) {
      throw skipped;
    }
    return problems;
  }

  private List<JavaSource> examples(List<Block> blocks) {
    Map<String, List<Block>> pages = new LinkedHashMap<>();
    blocks.forEach(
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
            "-d",
            classes.toString(),
            "-cp",
            System.getProperty("java.class.path"),
            "-proc:none",
            "-parameters",
            "-Xlint:deprecation,removal,unchecked,rawtypes");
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

  /** Returns whether it has run to its end. If a page's server is missing, the others still run. */
  private boolean run(JavaSource source, Class<?> example) throws Exception {
    JdbcConnectionPool database =
        JdbcConnectionPool.create("jdbc:h2:mem:" + UUID.randomUUID(), "", "");
    try (TestCoordinator coordinator = TestCoordinator.start()) {
      Map<Class<?>, Object> given =
          Map.of(
              TestCoordinator.class,
              coordinator,
              Entente.class,
              coordinator.connect("shop"),
              DataSource.class,
              database,
              Path.class,
              Files.createTempDirectory(classes, "files"));
      for (Method method : example.getDeclaredMethods()) {
        if (method.getName().equals("run")) {
          method.setAccessible(true);
          method.invoke(null, Stream.of(method.getParameterTypes()).map(given::get).toArray());
        }
      }
      return true;
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof TestAbortedException missingServer) {
        skipped = missingServer;
      } else {
        problems.add(source.place(e.getCause()) + ": " + e.getCause());
      }
      return false;
    } finally {
      database.dispose();
    }
  }
}
