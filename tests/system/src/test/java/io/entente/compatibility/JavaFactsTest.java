package io.entente.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The check of the Java API, on samples. */
class JavaFactsTest {
  @TempDir Path temporary;

  /** Compiles the members of an interface, which makes the types among them public. */
  private Path compile(String members) throws IOException {
    Path folder = Files.createTempDirectory(temporary, "sample");
    Path api =
        Files.writeString(
            folder.resolve("Api.java"),
            "package io.entente.sample; import java.lang.annotation.*; import java.util.*; /** Has it. */ public interface Api {"
                + members
                + "} class Base { public void inherited() {} }");
    Path hidden =
        Files.writeString(
            folder.resolve("Hidden.java"),
            "package io.entente.sample.internal; public interface Hidden {}");
    String[] arguments = {
      "-proc:none",
      "-cp",
      folder.toString(),
      "-d",
      folder.toString(),
      api.toString(),
      hidden.toString()
    };
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments)).isZero();
    return folder;
  }

  private JavaFacts read(String members) throws IOException {
    Path folder = compile(members);
    try (JavaFacts java = new JavaFacts(folder.toString())) {
      java.add("sample", new Sources(folder));
      return java;
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          class A {} | class B {} | A: is in sample
          class A {} | final class A {} | A: is public static class
          class A {} | class A { A() {} } | A: public new()
          class A<T> {} | class A<T extends Number> {} | class<T>
          class A implements Cloneable {} | class A {} | A: is a Cloneable
          class A extends Base {} | class A {} | void inherited()
          class A { protected int a; } | class A { int a; } | protected int a
          List<String> m(); | List<Long> m(); | java.util.List<String> m()
          void m(int... a); | void m(int[] a); | void m(int...)
          void m(); | void m() throws Exception; | public void m()
          void m() throws Exception; | void m(); | m() throws Exception
          int A = 1; | int A = 2; | int A = 1
          enum A { X, Y } | enum A { X } | A Y
          void m(); | void m(); void n(); | a new demand: io.entente.sample.Api: requires n()
          default void m() {} | void m(); | requires m()
          interface A {} | interface A extends Runnable {} | requires run()
          abstract class A {} | abstract class A { abstract void m(); } | requires m()
          @interface A {} | @interface A { int a(); } | A: requires a()
          @interface A { int a() default 1; } | @interface A { int a() default 2; } | a defaults to 1
          @interface A {} | @Target(ElementType.TYPE) @interface A {} | requires one of its targets
          @Inherited @interface A {} | @interface A {} | Inherited
          sealed interface A {} record B() implements A {} | sealed interface A {} record B() implements A {} record C() implements A {} | requires a case for io.entente.sample.Api.C
          """)
  void aBreakIsNamed(String before, String after, String named) throws IOException {
    assertThat(read(after).facts.breaks(read(before).facts.lines()))
        .anyMatch(line -> line.contains(named));
  }

  @Test
  void additionsAreNoBreaks() throws IOException {
    String before =
        """
        void m();
        @Target(ElementType.TYPE) @interface A {}
        enum E { X }
        class C { public void moved() {} private void own() {} }
        abstract class Closed { Closed() {} }
        """;
    String after =
        """
        void m() throws IllegalStateException;
        default void n() {}
        interface New { void required(); }
        @Target({ElementType.TYPE, ElementType.METHOD}) @interface A { int a() default 1; }
        enum E { X, Y {} }
        class Above { public synchronized void moved() {} }
        class C extends Above {}
        abstract class Closed { Closed() {} public abstract void ours(); }
        """;
    assertThat(read(after).facts.breaks(read(before).facts.lines())).isEmpty();
  }

  @Test
  void aTypeWithNoJavadocIsFound() throws IOException {
    Path folder =
        compile(
            "/** Has it. */ class A { private class B {} protected class C {} } /* No. */ enum D {}");
    assertThat(new Sources(folder).undocumented())
        .containsExactly("io.entente.sample.Api.A.C", "io.entente.sample.Api.D");
  }

  @Test
  void anInternalTypeInASignatureIsFound() throws IOException {
    String members = "List<? extends H> m(); interface A extends H {} class B { H unseen; }";
    assertThat(read(members.replace("H", "io.entente.sample.internal.Hidden")).leaks())
        .containsExactly(
            "io.entente.sample.Api.A: is a io.entente.sample.internal.Hidden",
            "io.entente.sample.Api: public java.util.List<? extends io.entente.sample.internal.Hidden> m()");
  }

  @Test
  void aModuleThatIsNotOnTheClassPathIsNotPassedOver() throws IOException {
    Sources sources = new Sources(compile(""));
    try (JavaFacts java = new JavaFacts(temporary.toString())) {
      assertThatThrownBy(() -> java.add("sample", sources)).hasMessageContaining("add sample to");
    }
  }
}
