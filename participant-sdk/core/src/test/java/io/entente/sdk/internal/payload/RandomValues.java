package io.entente.sdk.internal.payload;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.type.TypeFactory;
import io.entente.protocol.internal.Text;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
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
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Currency;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Makes values of any type from a seed, with the awkward ones more often than chance would. */
final class RandomValues {
  private final Random random;
  private final Map<Class<?>, Supplier<Object>> leaves = new HashMap<>();

  RandomValues(long seed) {
    random = new Random(seed);
    add(random::nextBoolean, boolean.class, Boolean.class);
    add(() -> (byte) random.nextInt(), byte.class, Byte.class);
    add(() -> (short) random.nextInt(), short.class, Short.class);
    add(this::character, char.class, Character.class);
    add(() -> pick(0, Integer.MIN_VALUE, random.nextInt()), int.class, Integer.class);
    add(() -> pick(0L, 7L, Long.MAX_VALUE, random.nextLong()), long.class, Long.class);
    add(
        () -> pick(-0f, Float.NaN, 0.1f, Float.intBitsToFloat(random.nextInt())),
        float.class,
        Float.class);
    add(
        () -> pick(-0d, Double.NaN, -1 / 0d, Double.longBitsToDouble(random.nextLong())),
        double.class,
        Double.class);
    add(() -> pick("", " ", "null", "" + character() + character() + character()), String.class);
    add(() -> new BigInteger(100, random).negate(), BigInteger.class);
    add(
        () -> BigDecimal.valueOf(pick(0L, 100L, random.nextLong()), random.nextInt(-9, 30)),
        BigDecimal.class);
    add(() -> new UUID(random.nextLong(), random.nextLong()), UUID.class);
    add(() -> Currency.getInstance(pick("EUR", "JPY")), Currency.class);
    add(() -> pick(Locale.ROOT, Locale.CANADA_FRENCH), Locale.class);
    add(() -> URI.create("urn:order:" + random.nextInt()), URI.class);
    add(() -> pick(OptionalLong.empty(), OptionalLong.of(random.nextLong())), OptionalLong.class);
    addTimes();
  }

  private void addTimes() {
    add(() -> pick(Instant.MIN, Instant.MAX, instant(), instant()), Instant.class);
    add(() -> Duration.ofSeconds(pick(0L, -1L, random.nextLong() / 2), nanos()), Duration.class);
    add(() -> pick(LocalDate.MIN, LocalDate.MAX, zoned().toLocalDate()), LocalDate.class);
    add(() -> pick(LocalTime.MIDNIGHT, zoned().toLocalTime()), LocalTime.class);
    add(() -> pick(LocalDateTime.MAX, zoned().toLocalDateTime()), LocalDateTime.class);
    add(() -> pick(OffsetDateTime.MAX, zoned().toOffsetDateTime()), OffsetDateTime.class);
    add(() -> zoned().toOffsetDateTime().toOffsetTime(), OffsetTime.class);
    ZonedDateTime twice = ZonedDateTime.parse("2024-10-27T02:30+02:00[Europe/Paris]");
    add(() -> pick(twice, twice.withLaterOffsetAtOverlap(), zoned(), zoned()), ZonedDateTime.class);
    add(() -> zoned().getZone(), ZoneId.class);
    add(() -> Year.from(zoned()), Year.class);
    add(() -> YearMonth.from(zoned()), YearMonth.class);
    add(() -> MonthDay.from(zoned()), MonthDay.class);
    add(() -> Period.of(random.nextInt(-9, 9), 14, random.nextInt(99)), Period.class);
    add(() -> Date.from(instant()), Date.class);
    add(() -> Timestamp.from(instant()), Timestamp.class);
    add(() -> java.sql.Date.valueOf(zoned().toLocalDate()), java.sql.Date.class);
  }

  private void add(Supplier<Object> maker, Class<?>... types) {
    Stream.of(types).forEach(type -> leaves.put(type, maker));
  }

  @SafeVarargs
  private <T> T pick(T... options) {
    return options[random.nextInt(options.length)];
  }

  private char character() {
    return pick('"', '\0', '\ud83d', '\ude00', 'a', (char) random.nextInt());
  }

  private int nanos() {
    return pick(0, 120_000_000, 123_456_000, random.nextInt(1_000_000_000));
  }

  private Instant instant() {
    return Instant.ofEpochSecond(random.nextLong(-4_000_000_000L, 8_000_000_000L), nanos());
  }

  private ZonedDateTime zoned() {
    return instant()
        .atZone(
            pick(
                ZoneOffset.UTC,
                ZoneOffset.ofHours(-3),
                ZoneId.of("UTC"),
                ZoneId.of("Asia/Kathmandu")));
  }

  Object of(JavaType type) {
    Class<?> raw = type.getRawClass();
    if (leaves.containsKey(raw)) {
      return leaves.get(raw).get();
    } else if (raw.isEnum()) {
      return pick(raw.getEnumConstants());
    } else if (raw == Optional.class) {
      return random.nextBoolean() ? Optional.empty() : Optional.of(of(type.containedType(0)));
    } else if (type.isContainerType()) {
      return container(type);
    } else if (raw.isSealed()) {
      return of(
          TypeFactory.defaultInstance()
              .constructSpecializedType(type, pick(raw.getPermittedSubclasses())));
    }
    try {
      return object(type);
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }

  private Object container(JavaType type) {
    List<Object> elements = new ArrayList<>();
    for (int left = random.nextInt(4); left > 0; left--) {
      elements.add(of(type.getContentType()));
    }
    if (type.isArrayType()) {
      Object array = Array.newInstance(type.getContentType().getRawClass(), elements.size());
      for (int i = 0; i < elements.size(); i++) {
        Array.set(array, i, elements.get(i));
      }
      return array;
    } else if (type.isMapLikeType()) {
      Map<Object, Object> map = new LinkedHashMap<>();
      elements.forEach(each -> map.put(key(type.getKeyType()), each));
      return map;
    }
    // Two empty arrays are two elements only by their identity, which JSON does not have.
    Set<String> contents = new HashSet<>();
    elements.removeIf(each -> !contents.add(Arrays.deepToString(new Object[] {each})));
    return type.hasRawClass(Set.class) ? new LinkedHashSet<>(elements) : elements;
  }

  /** Half of a surrogate pair is no valid name in JSON, and the parser refuses it. */
  private Object key(JavaType type) {
    Object key = of(type);
    return key instanceof String text ? Text.wellFormed(text) : key;
  }

  private Object object(JavaType type) throws ReflectiveOperationException {
    List<Field> fields = PayloadClasses.instanceFields(type.getRawClass());
    List<Object> values = new ArrayList<>();
    for (Field field : fields) {
      JavaType held =
          TypeFactory.defaultInstance()
              .resolveMemberType(field.getGenericType(), type.getBindings());
      boolean absent = !held.isPrimitive() && !field.getType().getName().contains("Optional");
      values.add(absent && random.nextInt(8) == 0 ? null : of(held));
    }
    Constructor<?> constructor = type.getRawClass().getDeclaredConstructors()[0];
    constructor.setAccessible(true);
    if (constructor.getParameterCount() > 0) {
      return constructor.newInstance(values.toArray());
    }
    Object made = constructor.newInstance();
    for (int i = 0; i < fields.size(); i++) {
      fields.get(i).setAccessible(true);
      fields.get(i).set(made, values.get(i));
    }
    return made;
  }
}
