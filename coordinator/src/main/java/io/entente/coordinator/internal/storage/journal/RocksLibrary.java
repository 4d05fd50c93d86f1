package io.entente.coordinator.internal.storage.journal;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.RocksDB;
import org.rocksdb.util.Environment;

/** RocksDB's native library, which must be unpacked from its jar before it can be loaded. */
public final class RocksLibrary {
  /** The system property that names a folder which {@link #unpack} has filled. */
  public static final String FOLDER = "entente.rocksdb.folder";

  private RocksLibrary() {}

  /** Does nothing if the jar has no library by this platform's usual name. */
  public static void unpack(Path folder) throws IOException {
    try (InputStream library =
        RocksDB.class.getResourceAsStream("/" + Environment.getJniLibraryFileName("rocksdb"))) {
      if (library != null) {
        // In a folder, RocksDB looks for this name, which is not the one in its jar.
        Files.copy(library, folder.resolve(Environment.getJniLibraryFileName("rocksdbjni")));
      }
    }
  }

  static void load() throws IOException {
    String unpacked = System.getProperty(FOLDER);
    if (unpacked == null || !loadFrom(unpacked)) {
      loadFromJar();
    }
  }

  private static boolean loadFrom(String folder) {
    try {
      RocksDB.loadLibrary(List.of(folder));
      return true;
    } catch (UnsatisfiedLinkError e) {
      return false; // It has been deleted, or its disk allows no code to run.
    }
  }

  /** Unlinks the unpacked library once it is mapped, so that a crash loop cannot fill the disk. */
  private static void loadFromJar() throws IOException {
    File folder = Files.createTempDirectory("entente-rocksdb").toFile();
    try {
      NativeLibraryLoader.getInstance().loadLibrary(folder.getPath());
      RocksDB.loadLibrary();
    } catch (UnsatisfiedLinkError e) {
      throw new JournalException(
          "cannot load RocksDB from "
              + folder.getParent()
              + " (set java.io.tmpdir): "
              + e.getMessage());
    } finally {
      Arrays.stream(requireNonNullElse(folder.listFiles(), new File[0])).forEach(File::delete);
      folder.delete();
    }
  }
}
