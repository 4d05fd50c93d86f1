package io.entente.undo.internal.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.entente.undo.internal.schema.Row;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A local transaction's changes as the JSON in its barrier row, which docs/internals/formats.md
 * describes.
 */
public final class ImageCodec {
  private static final int FORMAT = 2;

  /** Longer documents are compressed, since a value's digits take twice its bytes. */
  private static final int MAX_PLAIN_BYTES = 1 << 20;

  private static final byte[] OPENING = "{\"undo\":".getBytes(UTF_8);

  private final ObjectMapper mapper =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
                  .build())
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .build();

  private record Document(int undo, List<TableImages.Layout> tables, List<Statement> changes) {}

  /** A whole document, compressed. */
  @SuppressWarnings("ArrayRecordComponent") // It is only written and read.
  private record Packed(int undo, byte @Nullable [] deflated) {}

  private record Statement(
      int table,
      List<String> set,
      List<Pair> rows,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) int group) {}

  private record Pair(
      @Nullable List<@Nullable String> before, @Nullable List<@Nullable String> after) {}

  byte[] encode(List<TableImages> changes) throws IOException {
    Map<TableImages.Layout, Integer> tables = new LinkedHashMap<>();
    List<Statement> statements = new ArrayList<>();
    for (TableImages change : changes) {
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
                  .toList(),
              change.group()));
    }
    byte[] json =
        mapper.writeValueAsBytes(new Document(FORMAT, List.copyOf(tables.keySet()), statements));
    if (json.length <= MAX_PLAIN_BYTES) {
      return json;
    }
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new DeflaterOutputStream(packed)) {
      out.write(json);
    }
    return mapper.writeValueAsBytes(new Packed(FORMAT, packed.toByteArray()));
  }

  /** Tells images from the results that other branches keep in the same table. */
  static boolean areIn(byte[] answer) {
    return answer.length > OPENING.length
        && Arrays.equals(answer, 0, OPENING.length, OPENING, 0, OPENING.length);
  }

  List<TableImages> decode(byte[] bytes) throws IOException {
    Packed outer = mapper.readValue(bytes, Packed.class);
    if (outer.undo < 1 || outer.undo > FORMAT) {
      throw new IOException(
          "the images have format "
              + outer.undo
              + ", and this release reads formats up to "
              + FORMAT);
    }
    Document document;
    try (InputStream in =
        outer.deflated == null
            ? new ByteArrayInputStream(bytes)
            : new InflaterInputStream(new ByteArrayInputStream(outer.deflated))) {
      document = mapper.readValue(in, Document.class);
    }
    return document.changes.stream()
        .map(
            statement -> {
              TableImages.Layout layout = document.tables.get(statement.table);
              return new TableImages(
                  layout,
                  statement.set,
                  statement.rows.stream()
                      .map(
                          pair ->
                              new TableImages.Edit(
                                  row(layout, pair.before), row(layout, pair.after)))
                      .toList(),
                  statement.group);
            })
        .toList();
  }

  private static @Nullable List<@Nullable String> values(
      TableImages.Layout layout, @Nullable Row row) {
    if (row == null) {
      return null;
    }
    List<@Nullable String> values = new ArrayList<>();
    layout.columns().forEach(column -> values.add(row.values().get(column.name())));
    return values;
  }

  private static @Nullable Row row(
      TableImages.Layout layout, @Nullable List<@Nullable String> values) {
    if (values == null) {
      return null;
    }
    Map<String, @Nullable String> named = new LinkedHashMap<>();
    layout.columns().forEach(column -> named.put(column.name(), values.get(named.size())));
    return new Row(named);
  }
}
