package io.entente.sdk.internal.payload;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.deser.std.DateDeserializers;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.DateSerializer;
import java.io.IOException;
import java.sql.Timestamp;
import java.util.Date;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the nanoseconds of a {@link Timestamp}, which Jackson drops. A time in whole milliseconds
 * is written as Jackson writes it, and a field with {@code @JsonFormat} is left to Jackson.
 */
@SuppressWarnings("JavaUtilDate") // Users' classes have them.
final class DateModule {
  private static final Pattern FINE_FRACTION = Pattern.compile(":\\d\\d\\.(\\d{4,9})");
  private static final Pattern DAY = Pattern.compile("\\d{4}-\\d\\d-\\d\\d");
  private static final int NANOS_PER_MILLI = 1_000_000;

  private DateModule() {}

  static void addTo(SimpleModule module) {
    module.addSerializer(Timestamp.class, new TimestampWriter());
    module.addDeserializer(Timestamp.class, new TimestampReader());
    module.addDeserializer(Date.class, new DateReader());
    module.addDeserializer(java.sql.Date.class, new DayReader());
  }

  private static @Nullable Date withNanos(@Nullable Date coarse, @Nullable String text) {
    Matcher fraction = FINE_FRACTION.matcher(text == null ? "" : text);
    if (coarse == null || !fraction.find()) {
      return coarse;
    }
    Timestamp fine = new Timestamp(coarse.getTime());
    fine.setNanos(Integer.parseInt((fraction.group(1) + "00000").substring(0, 9)));
    return fine.getNanos() % NANOS_PER_MILLI == 0 ? coarse : fine;
  }

  private static final class TimestampWriter extends DateSerializer {
    @Override
    public void serialize(Date value, JsonGenerator out, SerializerProvider provider)
        throws IOException {
      if (value instanceof Timestamp fine && fine.getNanos() % NANOS_PER_MILLI != 0) {
        out.writeString(fine.toInstant().toString());
      } else {
        super.serialize(value, out, provider);
      }
    }
  }

  private static final class TimestampReader extends DateDeserializers.TimestampDeserializer {
    @Override
    public @Nullable Timestamp deserialize(JsonParser in, DeserializationContext context)
        throws IOException {
      String text = in.getText();
      return (Timestamp) withNanos(super.deserialize(in, context), text);
    }
  }

  /** JDBC and JPA put a Timestamp where a Date is declared. */
  private static final class DateReader extends DateDeserializers.DateDeserializer {
    @Override
    public @Nullable Date deserialize(JsonParser in, DeserializationContext context)
        throws IOException {
      String text = in.getText();
      return withNanos(super.deserialize(in, context), text);
    }
  }

  /** Jackson writes the day in the JVM's zone, and would read it as midnight in UTC. */
  private static final class DayReader extends DateDeserializers.SqlDateDeserializer {
    @Override
    public java.sql.@Nullable Date deserialize(JsonParser in, DeserializationContext context)
        throws IOException {
      String text = in.getText();
      java.sql.Date checked = super.deserialize(in, context);
      return text != null && DAY.matcher(text).matches() ? java.sql.Date.valueOf(text) : checked;
    }
  }
}
