package io.entente.sdk.internal.payload;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.type.TypeFactory;
import io.entente.protocol.internal.Json;
import io.entente.sdk.internal.DefaultMapper;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Currency;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every ordinary type, alone and inside every kind of holder, arrives as it was sent. */
class RoundTripTest {
  private static final TypeFactory TYPES = DefaultMapper.standard().getTypeFactory();
  private static final int SEEDS = 60;

  private final PayloadCodec sender = new PayloadCodec(DefaultMapper.standard());
  private final PayloadCodec receiver = new PayloadCodec(DefaultMapper.standard());

  enum Sign {
    PLUS {
      @Override
      public String toString() {
        return "+";
      }
    },
    MINUS
  }

  record Primitives(boolean z, byte b, short s, char c, int i, long l, float f, double d) {}

  static class Hidden {
    long amount;
    private double rate;
    protected float share;
    private BigDecimal price;
  }

  static final class Inheriting extends Hidden {
    private char grade;
  }

  static final class Immutable {
    private final long amount;
    private final String account;

    Immutable(long amount, String account) {
      this.amount = amount;
      this.account = account;
    }
  }

  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
  sealed interface Payment {}

  @JsonTypeName("card")
  record Card(String number, BigDecimal limit) implements Payment {}

  @JsonTypeName("cash")
  static final class Cash implements Payment {
    int cents;
    double change;
  }

  @JsonTypeName("free")
  record Free() implements Payment {}

  record Box<T>(T value, List<T> more) {}

  static final class Holder<T> {
    private T value;
    private int count;
  }

  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
  sealed interface Result<T> {}

  @JsonTypeName("ok")
  record Ok<T>(T value) implements Result<T> {}

  @JsonTypeName("failed")
  record Failed<T>(String why) implements Result<T> {}

  record Keyed(
      Map<Integer, String> byInteger,
      Map<Long, String> byLong,
      Map<UUID, String> byId,
      Map<Sign, String> bySign) {}

  record KeyedByValue(Map<LocalDate, String> byDay, Map<BigDecimal, String> byPrice) {}

  static Stream<Class<?>> types() {
    return Stream.of(
        Primitives.class,
        Boolean.class,
        Byte.class,
        Short.class,
        Character.class,
        Integer.class,
        Long.class,
        Float.class,
        Double.class,
        String.class,
        BigInteger.class,
        BigDecimal.class,
        UUID.class,
        Currency.class,
        Locale.class,
        URI.class,
        byte[].class,
        char[].class,
        long[].class,
        double[].class,
        float[].class,
        Instant.class,
        Duration.class,
        LocalDate.class,
        LocalTime.class,
        LocalDateTime.class,
        OffsetDateTime.class,
        OffsetTime.class,
        ZonedDateTime.class,
        ZoneId.class,
        Year.class,
        YearMonth.class,
        MonthDay.class,
        Period.class,
        Date.class,
        Timestamp.class,
        java.sql.Date.class,
        Sign.class,
        Hidden.class,
        Inheriting.class,
        Immutable.class,
        Payment.class,
        Keyed.class,
        KeyedByValue.class,
        Counted.class);
  }

  record Counted(OptionalLong count) {}

  private static List<JavaType> holdersOf(Class<?> type) {
    JavaType box = TYPES.constructParametricType(Box.class, type);
    return List.of(
        TYPES.constructType(type),
        box,
        TYPES.constructArrayType(type),
        TYPES.constructCollectionType(List.class, box),
        TYPES.constructCollectionType(Set.class, type),
        TYPES.constructMapType(Map.class, String.class, type),
        TYPES.constructParametricType(Optional.class, type),
        TYPES.constructParametricType(Holder.class, type),
        TYPES.constructParametricType(Result.class, type));
  }

  @ParameterizedTest
  @MethodSource("types")
  void aValueArrivesAsItWasSent(Class<?> leaf) throws Exception {
    for (JavaType type : holdersOf(leaf)) {
      for (long seed = 0; seed < SEEDS; seed++) {
        Object sent = new RandomValues(seed).of(type);
        Json json = sender.write(sent, type);
        Object arrived = receiver.read(json, type);
        assertThat(arrived)
            .as("%s with seed %d, as %s", type.toCanonical(), seed, json)
            .usingRecursiveComparison()
            .withEqualsForType(Objects::equals, Double.class)
            .withEqualsForType(Objects::equals, Float.class)
            .withEqualsForType(Objects::equals, ZonedDateTime.class)
            .withEqualsForType(Objects::equals, OffsetDateTime.class)
            .isEqualTo(sent);
        assertThat(receiver.write(arrived, type).bytes()).isEqualTo(json.bytes());
        assertThat(json.toString()).doesNotContain("RoundTripTest", "java.");
      }
    }
  }
}
