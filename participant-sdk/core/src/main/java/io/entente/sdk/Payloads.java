package io.entente.sdk;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.plan.BranchPlan;
import io.entente.sdk.internal.payload.PayloadCodec;
import io.entente.sdk.internal.payload.PayloadException;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Inputs and results, to and from JSON. The type always comes from the resource, not the data. */
final class Payloads {
  private final PayloadCodec codec;

  Payloads(ObjectMapper mapper) {
    codec = new PayloadCodec(mapper);
  }

  /** Refuses a resource whose types JSON cannot carry. Only a client knows the mapper for that. */
  void check(Resource<?, ?> resource) {
    check("input", resource, resource.input);
    check("result", resource, resource.result);
  }

  private void check(String what, Resource<?, ?> resource, Type type) {
    try {
      codec.check(type);
    } catch (PayloadException e) {
      throw invalid(
          "the " + what + " of resource " + Text.quote(resource.name()) + " cannot be sent as JSON",
          e);
    }
  }

  /** The result's type is checked too, since it would otherwise fail after the work is done. */
  Json input(Resource<?, ?> resource, @Nullable Object input) {
    check(resource);
    return write("input", input, resource.input);
  }

  BranchPlan branch(String name, Resource<?, ?> resource, @Nullable Object input) {
    BranchPlan branch =
        BranchPlan.of(
            EntenteException.checkName("branch name", name),
            resource.name(),
            input(resource, input),
            List.of());
    return resource.urls == null ? branch : branch.at(resource.urls);
  }

  Json write(String what, @Nullable Object value, Type type) {
    try {
      return codec.write(value, type);
    } catch (PayloadException e) {
      throw invalid("cannot write the " + what + " as JSON", e);
    }
  }

  // The resource's type parameters vouch for it.
  @SuppressWarnings({"TypeParameterUnusedInFormals", "unchecked", "NullAway"})
  <T extends @Nullable Object> T read(String what, Json json, Type type) {
    try {
      return (T) codec.read(json, type);
    } catch (PayloadException e) {
      throw unreadable(what, type, e);
    }
  }

  /** Reads what a Try or an action has already accepted, for a later phase. */
  @SuppressWarnings({"TypeParameterUnusedInFormals", "unchecked", "NullAway"})
  <T extends @Nullable Object> T readAccepted(String what, Json json, Type type) {
    try {
      return (T) codec.readAccepted(json, type);
    } catch (PayloadException e) {
      throw unreadable(what, type, e);
    }
  }

  private static EntenteException unreadable(String what, Type type, PayloadException cause) {
    return invalid("cannot read the " + what + " as " + type.getTypeName(), cause);
  }

  private static EntenteException invalid(String what, PayloadException cause) {
    return new EntenteException(ErrorCode.INVALID, what + ": " + Text.cause(cause), cause);
  }

  <R extends @Nullable Object> R resultOf(
      Map<String, Json> results, String branch, Resource<?, R> resource) {
    Json result = results.get(branch);
    if (result == null) {
      throw new EntenteException(
          ErrorCode.NOT_FOUND,
          "there is no result of branch "
              + Text.quote(branch)
              + "; there are results of: "
              + Text.list(results.keySet()),
          null);
    }
    return read("result", result, resource.result);
  }

  static long numberOf(Map<String, Long> numbers, String sequence) {
    Long number = numbers.get(sequence);
    if (number == null) {
      throw new EntenteException(
          ErrorCode.NOT_FOUND,
          "no number has been drawn from "
              + Text.quote(sequence)
              + ": the plan must ask for one, and it comes with the commit",
          null);
    }
    return number;
  }
}
