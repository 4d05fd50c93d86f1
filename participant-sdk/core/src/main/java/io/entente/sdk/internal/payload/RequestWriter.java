package io.entente.sdk.internal.payload;

import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.BeanSerializerModifier;
import com.fasterxml.jackson.databind.ser.std.BeanSerializerBase;
import java.io.IOException;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Writes values that are only compared, and so need not be readable. It refuses a class with a
 * field that the mapper would skip, since two different requests would then pass for one.
 */
public final class RequestWriter {
  private final ObjectWriter writer;

  public RequestWriter(ObjectMapper mapper) {
    writer =
        new MapperCopy(mapper)
            .registerModule(
                new SimpleModule("entente-hidden-fields")
                    .setSerializerModifier(new HiddenFields(new StateFields(mapper))))
            .writer()
            .with(SerializationFeature.FAIL_ON_EMPTY_BEANS);
  }

  public byte[] write(@Nullable Object request) throws PayloadException {
    try {
      return writer.writeValueAsBytes(request);
    } catch (IOException e) {
      throw new PayloadException(e);
    }
  }

  private static final class HiddenFields extends BeanSerializerModifier {
    private final StateFields fields;

    HiddenFields(StateFields fields) {
      this.fields = fields;
    }

    @Override
    public JsonSerializer<?> modifySerializer(
        SerializationConfig config, BeanDescription type, JsonSerializer<?> writer) {
      if (writer instanceof BeanSerializerBase && type.findAnyGetter() == null) {
        try {
          fields.requireCovered(
              type.getBeanClass(),
              type.findProperties().stream()
                  .filter(BeanPropertyDefinition::couldSerialize)
                  .map(BeanPropertyDefinition::getInternalName)
                  .collect(Collectors.toSet()));
        } catch (PayloadException e) {
          // Jackson turns this one into a mapping error.
          throw new IllegalArgumentException(e.getMessage(), e);
        }
      }
      return writer;
    }
  }
}
