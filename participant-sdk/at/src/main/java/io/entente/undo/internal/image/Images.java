package io.entente.undo.internal.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.entente.undo.internal.schema.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A local transaction's changes as the JSON in its barrier row, which docs/undo-log.md describes.
 */
public final class Images {
  private static final int FORMAT = 1;
  private static final byte[] OPENING = "{\"undo\":".getBytes(UTF_8);

  private final ObjectMapper mapper =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
                  .build())
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .build();

  private record Document(int undo, List<Change.Layout> tables, List<Statement> changes) {}

  private record Statement(int table, List<String> set, List<Pair> rows) {}

  private record Pair(
      @Nullable List<@Nullable String> before, @Nullable List<@Nullable String> after) {}

  byte[] encode(List<Change> changes) throws IOException {
    Map<Change.Layout, Integer> tables = new LinkedHashMap<>();
    List<Statement> statements = new ArrayList<>();
    for (Change change : changes) {
      statements.add(
          new Statement(
              tables.computeIfAbsent(change.layout(), layout -> tables.size()),
              change.set(),
              change.edits().stream()
                  .map(
                      edit ->
                          new Pair(
                              values(change.layout(), edit.before()),
                              values(change.layout(), edit.after())))
                  .toList()));
    }
    return mapper.writeValueAsBytes(new Document(FORMAT, List.copyOf(tables.keySet()), statements));
  }

  /** Tells images from the results that other branches keep in the same table. */
  static boolean areIn(byte[] answer) {
    return answer.length > OPENING.length
        && Arrays.equals(answer, 0, OPENING.length, OPENING, 0, OPENING.length);
  }

  List<Change> decode(byte[] bytes) throws IOException {
    Document document = mapper.readValue(bytes, Document.class);
    if (document.undo != FORMAT) {
      throw new IOException(
          "the images have format " + document.undo + ", and this release reads format " + FORMAT);
    }
    return document.changes.stream()
        .map(
            statement -> {
              Change.Layout layout = document.tables.get(statement.table);
              return new Change(
                  layout,
                  statement.set,
                  statement.rows.stream()
                      .map(
                          pair ->
                              new Change.Edit(row(layout, pair.before), row(layout, pair.after)))
                      .toList());
            })
        .toList();
  }

  private static @Nullable List<@Nullable String> values(Change.Layout layout, @Nullable Row row) {
    if (row == null) {
      return null;
    }
    List<@Nullable String> values = new ArrayList<>();
    layout.columns().forEach(column -> values.add(row.values().get(column.name())));
    return values;
  }

  private static @Nullable Row row(Change.Layout layout, @Nullable List<@Nullable String> values) {
    if (values == null) {
      return null;
    }
    Map<String, @Nullable String> named = new LinkedHashMap<>();
    layout.columns().forEach(column -> named.put(column.name(), values.get(named.size())));
    return new Row(named);
  }
}
