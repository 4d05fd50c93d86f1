package io.entente.spring.internal.startup.flow;

import io.entente.spring.internal.startup.bytecode.MethodRef;
import java.util.List;

/** Recognizes the types that Spring's and Feign's HTTP clients are built from. */
public final class HttpClientTypes {
  public static final String WEB = "org.springframework.web.";
  public static final String WEB_CLIENT = WEB + "reactive.function.client.WebClient";

  /** The classes that lie between an interface's proxy and the client that it uses. */
  public static final List<String> ADAPTERS =
      List.of(
          "feign.",
          WEB + "service.",
          WEB + "client.support.",
          WEB + "reactive.function.client.support.");

  private HttpClientTypes() {}

  /** Whether the method gives a client, or a step on the way to one. */
  public static boolean isPartOfClient(MethodRef method) {
    return isClientType(
        method.result().equals("java.lang.Object") ? method.owner() : method.result());
  }

  public static boolean isClientType(String type) {
    return type.startsWith(WEB + "client.Rest")
        || type.startsWith(WEB_CLIENT)
        || type.endsWith(".RestTemplateBuilder")
        || ADAPTERS.stream().anyMatch(type::startsWith);
  }
}
