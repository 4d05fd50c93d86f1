package io.entente.spring.internal.handlers;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.Text;
import io.entente.sdk.Branch;
import io.entente.sdk.Rejected;
import io.entente.sdk.internal.payload.PayloadCodec;
import io.entente.sdk.internal.payload.PayloadException;
import io.entente.spring.internal.advice.BeanMethod;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * The parameters of a handler's method as one JSON input: null for none, the value of a single one,
 * and for several an object by their names. A {@link Branch} is no part of it.
 */
final class HandlerInputs {
  private final BeanMethod beanMethod;
  private final ObjectMapper mapper;
  private final List<Input> inputs;

  /** Only for several parameters: the SDK itself writes and reads a single one. */
  private final Supplier<PayloadCodec> codec;

  private record Input(int position, String name, JavaType type) {}

  HandlerInputs(BeanMethod beanMethod, ObjectMapper mapper) {
    this.beanMethod = beanMethod;
    this.mapper = mapper;
    inputs = of(beanMethod);
    if (inputs.size() > 1 && !beanMethod.method().getParameters()[0].isNamePresent()) {
      throw beanMethod.wrong(
          "has several parameters, whose names are not known; compile with -parameters, or take one"
              + " record");
    }
    codec = SingletonSupplier.of(() -> new PayloadCodec(mapper));
    if (inputs.size() > 1) {
      inputs.forEach(this::check);
    }
  }

  private void check(Input input) {
    try {
      codec.get().check(input.type);
    } catch (PayloadException e) {
      throw beanMethod.wrong(
          "has a parameter "
              + Text.quote(input.name)
              + " that cannot be sent as JSON: "
              + Text.cause(e));
    }
  }

  private List<Input> of(BeanMethod method) {
    Parameter[] all = method.method().getParameters();
    return IntStream.range(0, all.length)
        .filter(i -> all[i].getType() != Branch.class)
        .mapToObj(
            i ->
                new Input(
                    i, all[i].getName(), method.resolve(all[i].getParameterizedType(), mapper)))
        .toList();
  }

  JavaType type() {
    return inputs.size() == 1 ? inputs.get(0).type : mapper.constructType(Json.class);
  }

  /** Whether a later phase's method takes these parameters, and then at most the result. */
  boolean fit(BeanMethod later) {
    List<JavaType> taken = of(later).stream().map(Input::type).toList();
    List<JavaType> given = inputs.stream().map(Input::type).toList();
    return taken.equals(given)
        || (taken.size() == given.size() + 1
            && taken.subList(0, given.size()).equals(given)
            && isResult(taken.get(given.size())));
  }

  private boolean isResult(JavaType taken) {
    JavaType result = beanMethod.result(mapper);
    return taken.equals(result)
        || (result.isPrimitive()
            && taken.hasRawClass(ClassUtils.resolvePrimitiveIfNecessary(result.getRawClass())));
  }

  /** Whether a method that fits takes the result as a type that cannot be null. */
  boolean needsResult(BeanMethod later) {
    List<Input> taken = of(later);
    return taken.size() > inputs.size() && taken.get(inputs.size()).type.isPrimitive();
  }

  String describe() {
    String own =
        inputs.stream()
            .map(each -> each.type.getRawClass().getSimpleName())
            .collect(Collectors.joining(", ", "(", ")"));
    Class<?> result = beanMethod.method().getReturnType();
    return result == void.class
        ? own
        : own + ", and then its " + result.getSimpleName() + " result if it wants that";
  }

  @Nullable Object pack(@Nullable Object[] arguments) throws PayloadException {
    if (inputs.size() < 2) {
      return inputs.isEmpty() ? null : arguments[inputs.get(0).position];
    }
    Map<String, Json> fields = new LinkedHashMap<>();
    for (Input input : inputs) {
      fields.put(input.name, codec.get().write(arguments[input.position], input.type));
    }
    return JsonFields.join(fields);
  }

  /** The arguments for the method itself, or for one that {@link #fit}s. */
  @Nullable Object[] unpack(
      Method method, Branch branch, @Nullable Object packed, @Nullable Object result) {
    Class<?>[] types = method.getParameterTypes();
    @Nullable Object[] arguments = new Object[types.length];
    Map<String, Json> fields =
        inputs.size() > 1 && packed instanceof Json json ? JsonFields.split(json) : Map.of();
    boolean forward = method.equals(beanMethod.method());
    int next = 0;
    for (int i = 0; i < types.length; i++) {
      if (types[i] == Branch.class) {
        arguments[i] = branch;
      } else if (next == inputs.size()) {
        arguments[i] = result;
      } else {
        Input input = inputs.get(next++);
        arguments[i] = inputs.size() == 1 ? packed : read(input, fields, forward);
      }
    }
    return arguments;
  }

  private @Nullable Object read(Input input, Map<String, Json> fields, boolean forward) {
    Json json = fields.get(input.name);
    if (json == null) {
      throw new Rejected("the input of " + beanMethod + " has no field " + Text.quote(input.name));
    }
    try {
      return forward
          ? codec.get().read(json, input.type)
          : codec.get().readAccepted(json, input.type);
    } catch (PayloadException e) {
      throw new Rejected(
          "cannot read " + Text.quote(input.name) + " for " + beanMethod + ": " + Text.cause(e));
    }
  }
}
