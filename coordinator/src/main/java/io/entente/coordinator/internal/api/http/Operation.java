package io.entente.coordinator.internal.api.http;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What openapi.yaml says of a route. {@code tests/compatibility/record} writes that file.
 *
 * @param id the name that generated clients give to the route's method
 * @param body the document that it reads
 * @param answers the documents that it may give
 * @param mayAccept whether it answers 202 while the work goes on
 * @param variables those in its path that are more than a string
 */
public record Operation(
    String id,
    String summary,
    @Nullable Class<?> body,
    List<Class<?>> answers,
    String mediaType,
    boolean mayAccept,
    List<Parameter> variables) {
  /** An operation that answers with one of these JSON documents. */
  public static Operation of(String id, String summary, Class<?>... answers) {
    return new Operation(id, summary, null, List.of(answers), "application/json", false, List.of());
  }

  /** An operation whose answer is not JSON. */
  public static Operation of(String id, String summary, String mediaType) {
    return new Operation(id, summary, null, List.of(), mediaType, false, List.of());
  }

  public Operation reading(Class<?> document) {
    return new Operation(id, summary, document, answers, mediaType, mayAccept, variables);
  }

  public Operation orAccepted() {
    return new Operation(id, summary, body, answers, mediaType, true, variables);
  }

  public Operation where(Parameter... inPath) {
    return new Operation(id, summary, body, answers, mediaType, mayAccept, List.of(inPath));
  }
}
