package io.entente.undo.internal.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.Answer;
import io.entente.undo.internal.schema.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows that are in the way of one undo, and what an operator is shown of them. */
final class UndoConflicts {
  private static final int MAX_ROWS = 10;
  private static final int MAX_COLUMNS = 15;
  private static final int MAX_VALUE = 80;

  private final ObjectMapper mapper = new ObjectMapper();
  private final Map<Object, Conflict> found = new LinkedHashMap<>();

  /** Sums up the changes from outside, so that a ruling to restore covers no later one. */
  private UUID seal = new UUID(0, 0);

  private record Conflict(
      String row, String problem, TableImages.Edit edit, @Nullable Row current) {}

  void changed(Object id, String row, TableImages.Edit edit, @Nullable Row current) {
    seal = UUID.nameUUIDFromBytes((seal + row + current).getBytes(UTF_8));
    failed(
        id,
        row,
        current == null
            ? "it was deleted from outside"
            : edit.after() == null
                ? "it was inserted again from outside"
                : "it was changed from outside",
        edit,
        current);
  }

  void failed(Object id, String row, String problem, TableImages.Edit edit, @Nullable Row current) {
    found.put(id, new Conflict(row, problem, edit, current));
  }

  /** Whether the row is in the way already. If so, this edit has an earlier value to show. */
  boolean absorbs(Object id, TableImages.Edit earlier) {
    return found.computeIfPresent(
            id,
            (same, later) ->
                new Conflict(
                    later.row,
                    later.problem,
                    new TableImages.Edit(earlier.before(), later.edit.after()),
                    later.current))
        != null;
  }

  boolean isEmpty() {
    return found.isEmpty();
  }

  boolean areAsShown(Json shown) throws IOException {
    return mapper.readTree(shown.bytes()).path("seal").asText().startsWith(seal.toString());
  }

  /**
   * Whether an operator has been told of each of these rows. Their values may differ, since the
   * operator may have corrected them. Only the first rows are listed, and the seal has all.
   */
  boolean areAmong(Json shown) throws IOException {
    JsonNode all = mapper.readTree(shown.bytes());
    List<String> listed = new ArrayList<>();
    all.path("rows").forEach(row -> listed.add(row.path("row").asText()));
    return all.path("seal").asText().endsWith(rowsSeal())
        || found.values().stream().allMatch(conflict -> listed.remove(conflict.row));
  }

  private String rowsSeal() {
    String rows =
        found.values().stream().map(Conflict::row).sorted().collect(Collectors.joining("\n"));
    return "."
        + Long.toHexString(UUID.nameUUIDFromBytes(rows.getBytes(UTF_8)).getLeastSignificantBits());
  }

  Answer answer() throws IOException {
    ObjectNode all =
        mapper.createObjectNode().put("total", found.size()).put("seal", seal + rowsSeal());
    ArrayNode rows = all.putArray("rows");
    found.values().stream().limit(MAX_ROWS).forEach(conflict -> show(conflict, rows.addObject()));
    Conflict first = found.values().iterator().next();
    return new Answer(
        Answer.Verdict.CONFLICT,
        new Json(mapper.writeValueAsBytes(all)),
        Text.detail(
            "cannot restore row "
                + first.row
                + (found.size() > 1 ? " and " + (found.size() - 1) + " more" : "")
                + ": "
                + first.problem),
        0);
  }

  /** Shows the columns that differ, first those that were changed from outside. */
  private static void show(Conflict conflict, ObjectNode row) {
    Row before = conflict.edit.before();
    Row after = conflict.edit.after();
    List<String> columns =
        Stream.of(before, after, conflict.current)
            .filter(Objects::nonNull)
            .flatMap(version -> version.values().keySet().stream())
            .distinct()
            .filter(name -> differs(name, before, after) || differs(name, after, conflict.current))
            .sorted(Comparator.comparing(name -> !differs(name, after, conflict.current)))
            .limit(MAX_COLUMNS)
            .toList();
    row.put("row", conflict.row).put("problem", Text.detail(conflict.problem));
    show(row, "before", before, columns);
    show(row, "after", after, columns);
    show(row, "current", conflict.current, columns);
  }

  private static void show(
      ObjectNode row, String name, @Nullable Row version, List<String> columns) {
    if (version == null) {
      row.putNull(name);
      return;
    }
    ObjectNode values = row.putObject(name);
    for (String column : columns) {
      String value = version.values().get(column);
      values.put(
          column,
          value == null || value.length() <= MAX_VALUE
              ? value
              : Text.wellFormed(value.substring(0, MAX_VALUE)) + "...");
    }
  }

  private static boolean differs(String column, @Nullable Row one, @Nullable Row other) {
    return one == null
        || other == null
        || !Objects.equals(one.values().get(column), other.values().get(column));
  }
}
