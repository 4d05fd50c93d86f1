package io.entente.undo.internal.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.entente.protocol.internal.Text;
import io.entente.undo.internal.sql.SqlBuilder;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A column of a table.
 *
 * @param type in the database's own words
 * @param fallback on MySQL, the expression of its default, or of its value if it is computed
 */
public record Column(
    String name,
    String quoted,
    String type,
    Conversion conversion,
    Set<Trait> traits,
    @Nullable String fallback) {
  /** What a {@link #brief} column gives in the place of a large value. */
  private static final String LARGE = "entente:large";

  private static final String LARGE_AS_BYTES = HexFormat.of().formatHex(LARGE.getBytes(UTF_8));
  private static final int LARGE_BYTES = 2000;
  private static final Pattern INTEGER =
      Pattern.compile("(?i)(tiny|small|medium|big)?int(eger)?(\\(\\d+\\))?( unsigned)?");
  private static final Pattern WHOLE_NUMBER = Pattern.compile("0|-?[1-9]\\d*");
  private static final Pattern VARYING =
      Pattern.compile("(?i)(?:varchar|character varying|text)\\D*(\\d*).*");

  /**
   * The SQL for a column's values. In each, %s stands for a column or a value.
   *
   * @param read gives its value exactly
   * @param write turns such a value back, with one parameter
   * @param cast turns any value into the one that the column would store; null if it cannot be
   *     compared
   * @param size gives about how many bytes it has; null if that is always few
   */
  public record Conversion(
      ValueFormat form, String read, String write, @Nullable String cast, @Nullable String size) {}

  /** What is special about a column. */
  public enum Trait {
    /** The database computes it from the others, so it is neither compared nor written. */
    COMPUTED,
    /** An UPDATE changes it, unless it is set. */
    ON_UPDATE,
    /** It is numbered automatically. */
    SERIAL,
    /** It compares without regard to letter case. */
    CASELESS,
    /** An INSERT that lists no columns leaves it out. */
    INVISIBLE,
    NULLABLE,
    /** Its default is an expression, which may give another value each time. */
    VOLATILE_DEFAULT,
    /** Its text travels as bytes, since the connection's character set may lack some of it. */
    UTF8,
    /** It is MySQL's JSON, whose text does not show the types of its values. */
    TYPED_JSON
  }

  /** An expression that is read as if it were a column. */
  public static Column expression(String name, String read) {
    return new Column(
        name,
        name,
        "text",
        new Conversion(ValueFormat.TEXT, read, "?", null, null),
        Set.of(),
        null);
  }

  static Set<Trait> traits(Map<Trait, Boolean> present) {
    return present.keySet().stream()
        .filter(trait -> present.getOrDefault(trait, false))
        .collect(Collectors.toSet());
  }

  public boolean is(Trait trait) {
    return traits.contains(trait);
  }

  public ValueFormat form() {
    return conversion.form;
  }

  public boolean isInteger() {
    return INTEGER.matcher(type).matches();
  }

  /** Whether it holds just this text if it is given that, or else refuses it. */
  public boolean keeps(String constant) {
    if (isInteger()) {
      return WHOLE_NUMBER.matcher(constant).matches();
    }
    Matcher text = VARYING.matcher(type);
    return text.matches()
        && !constant.endsWith(" ")
        && (text.group(1).isEmpty() || constant.length() <= Long.parseLong(text.group(1)));
  }

  /** The expression that reads it. The qualifier is empty, or ends in a dot. */
  public String read(String qualifier) {
    return conversion.read.replace("%s", qualifier + quoted);
  }

  @Nullable String read(ResultSet row, int index) throws SQLException {
    if (!is(Trait.UTF8)) {
      return form().read(row, index);
    }
    byte[] bytes = row.getBytes(index);
    return bytes == null ? null : text(bytes);
  }

  String text(byte[] bytes) throws SQLException {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      throw new SQLFeatureNotSupportedException(
          "a value of column "
              + Text.quote(name)
              + " is too long to read, or has a character that Unicode lacks, so it could not be"
              + " restored",
          "0A000",
          e);
    }
  }

  public SqlBuilder value(@Nullable String value) {
    if (value != null && is(Trait.TYPED_JSON)) {
      return MySqlJsonValues.write(value, this::text);
    }
    return text(value);
  }

  private SqlBuilder text(@Nullable String value) {
    return new SqlBuilder()
        .add(
            conversion.write,
            form()
                .binding(
                    value != null && is(Trait.UTF8)
                        ? HexFormat.of().formatHex(value.getBytes(UTF_8))
                        : value));
  }

  /** A value as reading it gives it, without what was added to it for writing it back. */
  public @Nullable String plain(@Nullable String value) {
    return value != null && is(Trait.TYPED_JSON) ? MySqlJsonValues.text(value) : value;
  }

  /** A user's value as this column would store it. */
  public SqlBuilder cast(SqlBuilder value) {
    return SqlBuilder.fill(
        requireNonNullElse(conversion.cast, "%s"), SqlBuilder.of("(").add(value).add(")"));
  }

  /** The expression that reads a user's value as this column would store it. */
  public SqlBuilder readAsStored(SqlBuilder value) {
    return SqlBuilder.fill(conversion.read, SqlBuilder.of("(").add(cast(value)).add(")"));
  }

  /** The same column, which gives a mark in the place of a large value. */
  Column brief() {
    if (conversion.size == null) {
      return this;
    }
    String mark = form() == ValueFormat.BYTES ? "X'" + LARGE_AS_BYTES + "'" : "'" + LARGE + "'";
    String read =
        "CASE WHEN "
            + conversion.size
            + " > "
            + LARGE_BYTES
            + " THEN "
            + mark
            + " ELSE "
            + conversion.read
            + " END";
    return new Column(
        name,
        quoted,
        type,
        new Conversion(form(), read, conversion.write, conversion.cast, null),
        traits,
        fallback);
  }

  /** Whether this is a brief column's mark. */
  public boolean isLeftOut(@Nullable String value) {
    return (form() == ValueFormat.BYTES ? LARGE_AS_BYTES : LARGE).equals(value)
        && conversion.read.contains(" > " + LARGE_BYTES + " THEN ");
  }
}
