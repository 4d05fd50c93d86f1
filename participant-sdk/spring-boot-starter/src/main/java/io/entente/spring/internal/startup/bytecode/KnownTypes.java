package io.entente.spring.internal.startup.bytecode;

import java.util.Set;

/** Library types that several parts of the check treat specially. */
public final class KnownTypes {
  public static final String COMPLETION_STAGE = "java.util.concurrent.CompletionStage";

  /** The interface that Dubbo makes every reference to a remote service implement. */
  public static final String DUBBO_REFERENCE = "org.apache.dubbo.rpc.service.EchoService";

  private static final Set<String> PLAIN =
      Set.of(
          "void",
          "boolean",
          "byte",
          "char",
          "short",
          "int",
          "long",
          "float",
          "double",
          "java.lang.String",
          "java.lang.StringBuilder",
          "java.lang.Boolean",
          "java.lang.Integer",
          "java.lang.Long",
          "java.lang.Double",
          "java.lang.Math",
          "java.math.BigDecimal",
          "java.util.UUID",
          "java.time.Instant",
          "java.time.Duration",
          "java.time.LocalDate",
          "java.time.LocalDateTime",
          "org.slf4j.Logger");

  private KnownTypes() {}

  /** Whether the type is a common one that never runs application code, and so needs no tracing. */
  public static boolean isPlainValue(String type) {
    return PLAIN.contains(type);
  }
}
