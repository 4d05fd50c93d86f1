package io.entente.undo.internal.survey;

import java.util.regex.Pattern;

/** Finds the application's code on the stack. */
final class CallSiteFinder {
  private static final Pattern LIBRARY =
      Pattern.compile(
          "(javax?|jakarta|jdk|sun|kotlinx?|scala|groovy|liquibase|reactor|net\\.ttddyy"
              + "|com\\.(sun|zaxxer|baomidou|p6spy|querydsl|mchange|alibaba\\.druid|github\\.pagehelper)"
              + "|org\\.(springframework|hibernate|apache|mybatis|jooq|jdbi|eclipse|flywaydb|aspectj|junit|h2|postgresql|mariadb)"
              + "|io\\.(seata|micrometer|opentelemetry|agroal|entente\\.(sdk|jdbc|undo|spring\\.internal)))\\..*"
              + "|.*\\$Proxy\\d+");

  private CallSiteFinder() {}

  /** A subclass that Spring has made counts, since an ORM writes when its method commits. */
  static String first() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .filter(frame -> !LIBRARY.matcher(frame.getClassName()).matches())
                    .findFirst())
        .map(
            frame ->
                frame.getClassName().replaceFirst("\\$\\$.*", "")
                    + "."
                    + frame.getMethodName()
                    + (frame.getLineNumber() > 0
                        ? "(" + frame.getFileName() + ":" + frame.getLineNumber() + ")"
                        : ""))
        .orElse("a library");
  }
}
