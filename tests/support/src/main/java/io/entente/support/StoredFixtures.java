package io.entente.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import javax.sql.DataSource;

/** What a release has stored. These files never change: a new format gets a folder of its own. */
public final class StoredFixtures {
  public static final Path FORMAT_1 = Path.of("../../tests/compatibility/format-1");

  private StoredFixtures() {}

  public static JsonNode json(String name) throws IOException {
    return new ObjectMapper().readTree(FORMAT_1.resolve(name).toFile());
  }

  /** Makes the tables as that release did, and fills them. */
  public static void load(DataSource database, String dialect, String rows)
      throws IOException, SQLException {
    try (Connection connection = database.getConnection()) {
      for (String statement :
          Files.readString(FORMAT_1.resolve("tables-" + dialect + ".sql")).strip().split(";")) {
        connection.createStatement().execute(statement);
      }
      for (Map.Entry<String, JsonNode> table : json(rows).properties()) {
        for (JsonNode row : table.getValue()) {
          insert(connection, table.getKey(), row);
        }
      }
    }
  }

  private static void insert(Connection connection, String table, JsonNode row)
      throws SQLException {
    List<String> columns = row.propertyStream().map(Map.Entry::getKey).toList();
    try (PreparedStatement insert =
        connection.prepareStatement(
            "INSERT INTO "
                + table
                + " ("
                + String.join(", ", columns)
                + ") VALUES (?"
                + ", ?".repeat(columns.size() - 1)
                + ")")) {
      for (int i = 0; i < columns.size(); i++) {
        JsonNode value = row.get(columns.get(i));
        insert.setObject(
            i + 1,
            value.isNumber()
                ? (Object) value.asLong()
                : List.of("answer", "result").contains(columns.get(i))
                    ? value.asText().getBytes(UTF_8)
                    : value.asText());
      }
      insert.executeUpdate();
    }
  }

  /** Unpacks a data directory. */
  public static void unzip(String name, Path data) throws IOException {
    try (ZipInputStream zip = new ZipInputStream(Files.newInputStream(FORMAT_1.resolve(name)))) {
      Files.createDirectory(data.resolve("journal"));
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        Files.copy(zip, data.resolve(entry.getName()));
      }
    }
  }
}
