package io.entente.compatibility;

import io.entente.support.StoredFixtures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** The data directories among the fixtures. */
public final class Directories {
  private Directories() {}

  /** Unpacks one of format 1, with all of its folders, and returns where. */
  public static Path unpack(String name, Path data) throws IOException {
    try (ZipFile zip = new ZipFile(StoredFixtures.FORMAT_1.resolve(name).toFile())) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        Path file = data.resolve(entry.getName());
        Files.createDirectories(file.getParent());
        Files.copy(zip.getInputStream(entry), file);
      }
    }
    return data;
  }
}
