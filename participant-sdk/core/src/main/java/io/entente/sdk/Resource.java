package io.entente.sdk;

import com.fasterxml.jackson.core.type.TypeReference;
import io.entente.protocol.internal.Url;
import io.entente.protocol.internal.plan.BranchUrls;
import io.entente.sdk.internal.client.Checks;
import io.entente.sdk.internal.client.PublicTypes;
import java.lang.reflect.Type;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * A named operation with the types of its input and its result. Callers and handlers share the name
 * and the JSON, and need not share the classes.
 *
 * <p>A type that JSON cannot carry is refused when a client first serves or calls the resource. A
 * value that would not arrive as it is, such as a subclass, is refused before it is sent.
 *
 * @param <I> the input
 * @param <R> the result of its Try or action; {@code Void} for none
 */
@SuppressWarnings("UnusedTypeParameter") // They type the calls that take a resource.
public final class Resource<I extends @Nullable Object, R extends @Nullable Object> {
  private final String name;
  final PublicTypes.ResourceTypes types;

  private Resource(String name, Type input, Type result, @Nullable BranchUrls urls) {

    this.name = Checks.checkName("resource", name);
    types = new PublicTypes.ResourceTypes(input, result, urls);
  }

  /** A resource whose types are plain classes. */
  public static <I, R> Resource<I, R> of(String name, Class<I> input, Class<R> result) {
    return new Resource<>(name, input, result, null);
  }

  /** A resource with generic types, such as {@code new TypeReference<List<Item>>() {}}. */
  public static <I extends @Nullable Object, R extends @Nullable Object> Resource<I, R> of(
      String name, TypeReference<I> input, TypeReference<R> result) {
    return new Resource<>(name, input.getType(), result.getType(), null);
  }

  /** The same types, for a TCC participant that the coordinator calls over HTTP. */
  public Resource<I, R> tccAt(URI tryUrl, URI confirmUrl, URI cancelUrl) {
    return at(new BranchUrls(true, url(tryUrl), url(confirmUrl), url(cancelUrl)));
  }

  /** The same types, for a saga's step that the coordinator calls over HTTP. */
  public Resource<I, R> stepAt(URI actionUrl, URI compensateUrl) {
    return at(BranchUrls.step(url(actionUrl), url(compensateUrl)));
  }

  /** The same types, for an action over HTTP, which has nothing to compensate. */
  public Resource<I, R> actionAt(URI actionUrl) {
    return at(BranchUrls.step(url(actionUrl), null));
  }

  <T> Resource<I, T> giving(Class<T> other) {
    return new Resource<>(name, types.input(), other, types.urls());
  }

  private Resource<I, R> at(BranchUrls given) {
    return new Resource<>(name, types.input(), types.result(), given);
  }

  private static Url url(URI given) {
    return Checks.checked(() -> Url.parse(given.toString()));
  }

  /** The name that the coordinator routes calls by, unless they go to URLs. */
  public String name() {
    return name;
  }

  @Override
  public String toString() {
    return name;
  }
}
