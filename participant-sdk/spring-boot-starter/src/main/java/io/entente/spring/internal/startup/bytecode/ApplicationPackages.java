package io.entente.spring.internal.startup.bytecode;

import java.net.URL;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/**
 * Tells the application's classes from those of libraries. A class is the application's if it lies
 * in a directory or in a Boot archive's own classes, or if its package begins with the name of the
 * application's organization, such as {@code com.acme}. That covers its other modules' jars.
 */
public final class ApplicationPackages {
  private static final List<String> LIBRARIES =
      List.of(
          "java.",
          "javax.",
          "jakarta.",
          "jdk.",
          "sun.",
          "com.sun.",
          "kotlin.",
          "reactor.",
          "org.springframework.",
          "org.springdoc.",
          "org.apache.",
          "org.eclipse.",
          "org.hibernate.",
          "org.mybatis.",
          "com.alibaba.",
          "com.baomidou.",
          "com.fasterxml.",
          "com.google.",
          "cn.hutool.",
          "io.grpc.",
          "io.github.resilience4j.",
          "io.entente.",
          "okhttp3.",
          "feign.");

  /** A top-level domain, with the second level where many organizations share that too. */
  private static final Pattern DOMAIN =
      Pattern.compile(
          "([a-z]{2,3}|info|tech|cloud)\\.((github|gitlab|gitee|com?|org|net|edu|gov|ac)\\.)?");

  private final Set<String> prefixes = new HashSet<>();
  private final Map<String, Boolean> byPackage = new HashMap<>();
  private final Map<String, Boolean> byClass = new HashMap<>();
  private final @Nullable ClassLoader loader;

  /** Takes some packages that are known to be the application's. */
  public ApplicationPackages(Collection<String> own, @Nullable ClassLoader loader) {
    this.loader = loader;
    for (String name : own) {
      prefixes.add(organization(name + "."));
    }
  }

  private static String organization(String prefix) {
    if (isLibrary(prefix)) {
      return prefix;
    }
    Matcher domain = DOMAIN.matcher(prefix);
    int end = prefix.indexOf('.', domain.lookingAt() ? domain.end() : 0);
    return end < 0 ? prefix : prefix.substring(0, end + 1);
  }

  private static boolean isLibrary(String prefix) {
    return LIBRARIES.stream().anyMatch(prefix::startsWith);
  }

  boolean contains(String className) {
    Boolean known = byClass.get(className);
    if (known == null) {
      known = containsPackageOf(className);
      byClass.put(className, known);
    }
    return known;
  }

  private boolean containsPackageOf(String className) {
    return byPackage.computeIfAbsent(
        ClassUtils.getPackageName(className) + ".",
        prefix ->
            prefixes.stream().anyMatch(prefix::startsWith)
                || (!isLibrary(prefix) && isOutsideJars(className)));
  }

  private boolean isOutsideJars(String className) {
    URL place = loader == null ? null : loader.getResource(className.replace('.', '/') + ".class");
    return place != null
        && (place.getProtocol().equals("file") || place.toString().contains("-INF/classes"));
  }
}
