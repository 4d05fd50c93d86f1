package io.entente.undo.internal.jdbc;

import io.entente.undo.internal.sql.ParameterBinding;
import io.entente.undo.internal.sql.SqlRefusals;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.io.StringWriter;
import java.lang.reflect.Method;
import java.math.BigInteger;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Calendar;
import java.util.Date;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One call of a setter, kept so that it can be made on other statements, and more than once. */
final class SetterCall implements ParameterBinding {
  private final Method setter;
  private final Object[] arguments;

  /** What a stream among its arguments held, if that has been read. */
  private final @Nullable Object content;

  SetterCall(Method setter, Object[] arguments, @Nullable Object content) {
    this.setter = setter;
    this.arguments = arguments;
    this.content = content;
  }

  /** A copy that later changes to its value cannot reach. */
  @SuppressWarnings("JavaUtilDate") // JDBC has them.
  static SetterCall kept(Method setter, Object[] arguments) throws SQLException {
    Object value = arguments[1];
    try {
      if (value instanceof InputStream stream) {
        boolean sized = arguments.length == 3 && !setter.getName().equals("setObject");
        return new SetterCall(
            setter,
            arguments,
            sized
                ? stream.readNBytes(Math.toIntExact(((Number) arguments[2]).longValue()))
                : stream.readAllBytes());
      } else if (value instanceof Reader reader) {
        StringWriter text = new StringWriter();
        reader.transferTo(text);
        return new SetterCall(setter, arguments, text.toString());
      }
    } catch (IOException e) {
      throw new SQLException("cannot read parameter " + arguments[0], e);
    }
    arguments[1] =
        value instanceof byte[] bytes
            ? bytes.clone()
            : value instanceof Date date
                ? date.clone()
                : value instanceof Calendar calendar ? calendar.clone() : value;
    return new SetterCall(setter, arguments, null);
  }

  @Override
  public void bind(PreparedStatement statement, int index) throws SQLException {
    Object[] moved = arguments.clone();
    moved[0] = index;
    if (content != null) {
      moved[1] =
          content instanceof byte[] bytes
              ? new ByteArrayInputStream(bytes)
              : new StringReader((String) content);
    } else if (moved[1] instanceof InputStream || moved[1] instanceof Reader) {
      throw SqlRefusals.because("a stream among its parameters was set outside the transaction");
    }
    JdbcWrapper.pass(statement, setter, moved);
  }

  @Override
  public long size() {
    Object value = content != null ? content : arguments[1];
    return value instanceof byte[] bytes
        ? bytes.length
        : value instanceof CharSequence text ? text.length() : 0;
  }

  @Override
  public boolean isNull() {
    return arguments[1] == null || setter.getName().equals("setNull");
  }

  @Override
  public @Nullable String text() {
    Object value = arguments[1];
    boolean plain =
        value instanceof String
            || value instanceof Long
            || value instanceof Integer
            || value instanceof Short
            || value instanceof BigInteger
            || value instanceof UUID;
    return plain && !isNull() ? value.toString() : null;
  }
}
