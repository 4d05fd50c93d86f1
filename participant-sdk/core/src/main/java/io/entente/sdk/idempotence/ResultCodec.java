package io.entente.sdk.idempotence;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.Text;
import io.entente.sdk.internal.payload.PayloadCodec;
import io.entente.sdk.internal.payload.PayloadException;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/** Results as the JSON that a record keeps. */
final class ResultCodec {
  private static final int MAX_BYTES = 1 << 20;

  private final PayloadCodec codec;

  ResultCodec(ObjectMapper mapper) {
    codec = new PayloadCodec(mapper);
  }

  void check(Type type) {
    try {
      codec.check(type);
    } catch (PayloadException e) {
      throw StoreErrors.invalid("the result cannot be stored as JSON: " + Text.cause(e));
    }
  }

  /** Refuses a result that a duplicate could not be given. */
  String write(String key, @Nullable Object value, Type type) {
    Json json;
    try {
      json = codec.write(value, type);
    } catch (PayloadException e) {
      throw unstorable(key, Text.cause(e));
    }
    if (json.size() > MAX_BYTES) {
      throw unstorable(key, "it has " + json.size() + " bytes; the limit is " + MAX_BYTES);
    }
    return new String(json.bytes(), UTF_8);
  }

  private static IdempotenceException unstorable(String key, String why) {
    return IdempotenceException.about(
        key,
        IdempotenceException.Code.INVALID,
        "has a result that cannot be stored as JSON: " + why);
  }

  // The caller's class or type token vouches for it.
  @SuppressWarnings({"TypeParameterUnusedInFormals", "unchecked", "NullAway"})
  <R extends @Nullable Object> R read(String key, String json, Type type) {
    if (json.isEmpty()) {
      throw unreadable(key, "it could not be stored");
    }
    try {
      return (R) codec.read(Json.of(json), type);
    } catch (PayloadException e) {
      throw unreadable(key, Text.cause(e));
    }
  }

  private static IdempotenceException unreadable(String key, String why) {
    return IdempotenceException.about(
        key, IdempotenceException.Code.NO_RESULT, "is done, but its result cannot be read: " + why);
  }
}
