package io.entente.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static javax.lang.model.element.Modifier.ABSTRACT;
import static javax.lang.model.element.Modifier.FINAL;
import static javax.lang.model.element.Modifier.PROTECTED;
import static javax.lang.model.element.Modifier.PUBLIC;
import static javax.lang.model.element.Modifier.SEALED;
import static javax.lang.model.element.Modifier.STATIC;

import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import javax.lang.model.element.AnnotationMirror;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.ExecutableType;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;
import javax.lang.model.util.Elements;
import javax.lang.model.util.Types;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/**
 * The API of compiled classes, as the compiler sees it. No class is loaded, so the libraries behind
 * them need not be there.
 */
final class JavaFacts implements AutoCloseable {
  final Facts facts = new Facts();
  private final StandardJavaFileManager files;
  private final Elements elements;
  private final Types types;

  JavaFacts(String classPath) {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    files = compiler.getStandardFileManager(null, null, UTF_8);
    List<String> options = List.of("-proc:none", "--release", "17", "-classpath", classPath);
    JavacTask task = (JavacTask) compiler.getTask(null, files, null, options, null, null);
    elements = task.getElements();
    types = task.getTypes();
  }

  void add(String artifact, Sources sources) {
    for (String name : sources.types()) {
      TypeElement type = elements.getTypeElement(name);
      if (type == null) {
        throw new AssertionError(
            name + " is not found; add " + artifact + " to tests/system/pom.xml");
      }
      facts.add(name, "is in " + artifact);
      facts.add(name, "is " + declaration(type));
      addSupertypes(name, type.asType());
      addCases(name, type);
      addMembers(name, type);
      if (type.getKind() == ElementKind.ANNOTATION_TYPE) {
        type.getAnnotationMirrors().forEach(annotation -> addUse(name, annotation));
      }
    }
  }

  /** The facts that name a type of an internal package. */
  List<String> leaks() {
    return facts.lines().stream().filter(Sources::isInternal).toList();
  }

  private static String declaration(TypeElement type) {
    // An enum's other modifiers follow from whether its constants have bodies.
    String flags =
        type.getKind() == ElementKind.CLASS || type.getKind() == ElementKind.INTERFACE
            ? modifiers(type, PUBLIC, PROTECTED, STATIC, ABSTRACT, FINAL, SEALED)
            : modifiers(type, PUBLIC, PROTECTED);
    String components =
        type.getRecordComponents().stream().map(Element::getSimpleName).collect(joining(", "));
    return flags
        + type.getKind().name().toLowerCase(Locale.ROOT).replace('_', ' ')
        + Spelling.variables(type.getTypeParameters().stream().map(Element::asType).toList())
        + (type.getKind() == ElementKind.RECORD ? "(" + components + ")" : "");
  }

  /** Indirect ones too, so that a type may be put between. Another library's own are its matter. */
  private void addSupertypes(String name, TypeMirror type) {
    for (TypeMirror above : types.directSupertypes(type)) {
      Element element = types.asElement(above);
      if (!isOurs(element) || isVisible(element)) {
        String spelled = Spelling.of(above);
        if (!spelled.equals("Object")) {
          facts.add(name, "is a " + spelled);
        }
      }
      if (isOurs(element)) {
        addSupertypes(name, above);
      }
    }
  }

  /** A switch over a sealed type needs no default if all of its subtypes can be named. */
  private void addCases(String name, TypeElement type) {
    List<? extends TypeMirror> cases = type.getPermittedSubclasses();
    if (type.getKind() != ElementKind.ENUM
        && cases.stream()
            .allMatch(
                each ->
                    isVisible(types.asElement(each)) && !Sources.isInternal(Spelling.of(each)))) {
      cases.forEach(each -> facts.require(name, "a case for " + Spelling.of(types.erasure(each))));
    }
  }

  private void addUse(String name, AnnotationMirror annotation) {
    if (Spelling.of(annotation.getAnnotationType()).equals("java.lang.annotation.Target")) {
      for (var targets : annotation.getElementValues().values()) {
        ((List<?>) targets.getValue())
            .forEach(target -> facts.add(name, "may be put on " + Spelling.value(target)));
      }
      facts.require(name, "one of its targets");
    } else {
      facts.add(name, "has " + Spelling.value(annotation));
    }
  }

  private void addMembers(String name, TypeElement type) {
    List<? extends Element> members = elements.getAllMembers(type);
    for (VariableElement field : ElementFilter.fieldsIn(members)) {
      if (isVisible(field) && isOurs(field)) {
        Object constant = field.getConstantValue();
        facts.add(
            name,
            modifiers(field, PUBLIC, PROTECTED, STATIC, FINAL)
                + Spelling.of(types.asMemberOf((DeclaredType) type.asType(), field))
                + " "
                + field.getSimpleName()
                + (constant == null ? "" : " = " + Spelling.value(constant)));
      }
    }
    ElementFilter.constructorsIn(type.getEnclosedElements()).stream()
        .filter(JavaFacts::isVisible)
        .forEach(constructor -> facts.add(name, signature(type, constructor)));
    List<ExecutableElement> methods = ElementFilter.methodsIn(members);
    methods.stream()
        .filter(method -> methods.stream().noneMatch(by -> elements.overrides(by, method, type)))
        .filter(method -> !isObjects(method))
        .forEach(method -> addMethod(name, type, method));
  }

  private void addMethod(String name, TypeElement type, ExecutableElement method) {
    if (isVisible(method) && isOurs(method)) {
      facts.add(name, signature(type, method));
    }
    if (method.getDefaultValue() != null) {
      facts.add(
          name,
          method.getSimpleName() + " defaults to " + Spelling.value(method.getDefaultValue()));
    } else if (method.getModifiers().contains(ABSTRACT)
        && isOpen(type)
        && (isOurs(method) || type.getKind() != ElementKind.ANNOTATION_TYPE)) {
      facts.require(name, method.getSimpleName() + parameters(type, method));
    }
  }

  private String signature(TypeElement type, ExecutableElement method) {
    ExecutableType seen = seenFrom(type, method);
    String thrown =
        seen.getThrownTypes().stream()
            .filter(
                each -> !isA(each, "java.lang.RuntimeException") && !isA(each, "java.lang.Error"))
            .map(Spelling::of)
            .sorted()
            .collect(joining(", "));
    return modifiers(method, PUBLIC, PROTECTED, STATIC, FINAL)
        + (Spelling.variables(seen.getTypeVariables()) + " ").stripLeading()
        + (method.getKind() == ElementKind.CONSTRUCTOR
            ? "new"
            : Spelling.of(seen.getReturnType()) + " " + method.getSimpleName())
        + parameters(type, method)
        + (thrown.isEmpty() ? "" : " throws " + thrown);
  }

  private String parameters(TypeElement type, ExecutableElement method) {
    String all = Spelling.of(seenFrom(type, method).getParameterTypes());
    return "(" + (method.isVarArgs() ? all.replaceFirst("\\[]$", "...") : all) + ")";
  }

  private ExecutableType seenFrom(TypeElement type, ExecutableElement method) {
    return (ExecutableType) types.asMemberOf((DeclaredType) type.asType(), method);
  }

  private boolean isA(TypeMirror type, String name) {
    return types.isSubtype(type, elements.getTypeElement(name).asType());
  }

  /** Whether users can extend or implement it. */
  private static boolean isOpen(TypeElement type) {
    return !type.getModifiers().contains(FINAL)
        && !type.getModifiers().contains(SEALED)
        && (type.getKind().isInterface()
            || ElementFilter.constructorsIn(type.getEnclosedElements()).stream()
                .anyMatch(JavaFacts::isVisible));
  }

  /** Every object has these, whoever declares them. */
  private static boolean isObjects(ExecutableElement method) {
    String parameters = Spelling.of(method.getParameters().stream().map(Element::asType).toList());
    return List.of("toString()", "hashCode()", "equals(Object)")
        .contains(method.getSimpleName() + "(" + parameters + ")");
  }

  private boolean isOurs(Element element) {
    return elements.getPackageOf(element).getQualifiedName().toString().startsWith("io.entente.");
  }

  private static boolean isVisible(Element element) {
    return element.getModifiers().contains(PUBLIC) || element.getModifiers().contains(PROTECTED);
  }

  private static String modifiers(Element element, Modifier... relevant) {
    return Stream.of(relevant)
        .filter(element.getModifiers()::contains)
        .map(modifier -> modifier + " ")
        .collect(joining());
  }

  @Override
  public void close() throws IOException {
    files.close();
  }
}
