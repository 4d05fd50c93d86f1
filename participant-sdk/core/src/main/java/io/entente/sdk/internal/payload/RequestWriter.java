package io.entente.sdk.internal.payload;

import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.PropertyName;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.introspect.AnnotatedField;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.BeanPropertyWriter;
import com.fasterxml.jackson.databind.ser.BeanSerializerModifier;
import com.fasterxml.jackson.databind.ser.std.BeanSerializerBase;
import com.fasterxml.jackson.databind.util.SimpleBeanPropertyDefinition;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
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

    private static Set<String> written(BeanDescription type) {
      return type.findProperties().stream()
          .filter(BeanPropertyDefinition::couldSerialize)
          .map(BeanPropertyDefinition::getInternalName)
          .collect(Collectors.toSet());
    }

    /** A getter of another name may carry such a field or not, so the field is written as well. */
    @Override
    public List<BeanPropertyWriter> changeProperties(
        SerializationConfig config, BeanDescription type, List<BeanPropertyWriter> properties) {
      List<Field> uncovered =
          properties.isEmpty() ? List.of() : fields.uncovered(type.getBeanClass(), written(type));
      List<BeanPropertyWriter> all = new ArrayList<>(properties);
      for (AnnotatedField field : type.getClassInfo().fields()) {
        if (uncovered.contains(field.getAnnotated())) {
          all.add(
              new BeanPropertyWriter(
                  SimpleBeanPropertyDefinition.construct(
                      config, field, PropertyName.construct("#" + field.getName())),
                  field,
                  type.getClassAnnotations(),
                  field.getType(),
                  null,
                  null,
                  null,
                  false, // With no null, it would pass for a fingerprint of release 1.
                  null,
                  null));
        }
      }
      return all;
    }

    @Override
    public JsonSerializer<?> modifySerializer(
        SerializationConfig config, BeanDescription type, JsonSerializer<?> writer) {
      if (writer instanceof BeanSerializerBase && type.findAnyGetter() == null) {
        try {
          fields.requireCovered(type.getBeanClass(), written(type));
        } catch (PayloadException e) {
          // Jackson turns this one into a mapping error.
          throw new IllegalArgumentException(e.getMessage(), e);
        }
      }
      return writer;
    }
  }
}
