package io.entente.coordinator.internal.api.cli;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.coordinator.internal.api.query.Views;
import io.entente.protocol.internal.Text;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The command's output. Every cell and message passes through here, and so stays text. */
public final class Terminal {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss.SSS", Locale.ROOT);
  private static final int MAX_PADDING = 60;

  private final PrintWriter out;
  private final PrintWriter err;
  private final boolean colour;

  /** Made at its first use, since loading it slows a server's start. */
  private @Nullable ObjectMapper mapper;

  /** Nobody reads the output any more, as after {@code | head}. */
  public static final class ClosedException extends RuntimeException {}

  /** A piece of a line, with an ANSI colour or 0. */
  public record Cell(String text, int tint) {
    public Cell {
      text = Text.printable(text);
    }

    static Cell of(@Nullable Object value) {
      if (value instanceof Cell cell) {
        return cell;
      }
      if (value instanceof Instant time) {
        return new Cell(TIME.format(time.atZone(ZoneId.systemDefault())), 0);
      }
      return new Cell(value == null ? "-" : value.toString(), 0);
    }
  }

  public Terminal(PrintWriter out, PrintWriter err, boolean colour) {
    this.out = out;
    this.err = err;
    this.colour = colour;
  }

  public PrintWriter out() {
    return out;
  }

  public PrintWriter err() {
    return err;
  }

  public void error(String message) {
    out.flush();
    err.println("entente: " + Text.printable(message));
    err.flush();
  }

  /** Prints values on one line, two spaces apart. */
  public void line(@Nullable Object... values) {
    print(row(values), new int[values.length]);
  }

  public static List<Cell> row(@Nullable Object... values) {
    return Arrays.stream(values).map(Cell::of).toList();
  }

  /** Prints rows of equal length in aligned columns. */
  public void table(List<List<Cell>> rows) {
    int[] widths = new int[rows.get(0).size()];
    for (List<Cell> row : rows) {
      Arrays.setAll(
          widths, i -> Math.max(widths[i], Math.min(MAX_PADDING, row.get(i).text.length())));
    }
    rows.forEach(row -> print(row, widths));
  }

  /** Prints a row for each item, under the headings. */
  public <T> void table(List<Cell> headings, List<T> items, Function<T, List<Cell>> row) {
    table(Stream.concat(Stream.of(headings), items.stream().map(row)).toList());
  }

  /** Prints a document as {@code --json} asks, or else as text. */
  public <T> void show(ServerOptions options, T document, Consumer<T> text) {
    if (options.json) {
      json(document);
    } else {
      text.accept(document);
    }
  }

  private void json(Object document) {
    if (mapper == null) {
      mapper = Views.mapper();
    }
    try {
      // A raw tab or line end can only be white space, and every other escape is valid in a string.
      out.println(Text.printable(mapper.writeValueAsString(document).replaceAll("[\t\r\n]", " ")));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sends what was printed, and ends the command if nobody is reading. */
  public void flush() {
    if (out.checkError()) {
      throw new ClosedException();
    }
  }

  private void print(List<Cell> cells, int[] widths) {
    StringBuilder line = new StringBuilder();
    for (int i = 0; i < cells.size(); i++) {
      Cell cell = cells.get(i);
      line.append(
          colour && cell.tint != 0 ? "\033[" + cell.tint + "m" + cell.text + "\033[0m" : cell.text);
      line.append(" ".repeat(2 + Math.max(0, widths[i] - cell.text.length())));
    }
    out.println(line.toString().stripTrailing());
  }
}
