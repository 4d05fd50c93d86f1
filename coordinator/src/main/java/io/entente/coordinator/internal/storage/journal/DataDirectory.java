package io.entente.coordinator.internal.storage.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.entente.protocol.internal.Text;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The folder that holds the journal, and the file in it that names the journal's format. */
public record DataDirectory(Path path) {
  static final String FORMAT_FILE = "FORMAT";
  static final String BACKUP_FILE = "BACKUP";
  static final String MEMBER_FILE = "MEMBER";

  /** A member may raise an alert before it has joined, and so before it has a journal. */
  static final String ALERTS_FILE = "alerts.json";

  static final String FORMAT_TEXT = "entente " + JournalFormat.VERSION + "\n";
  private static final String CHECKPOINT = "checkpoint-";
  private static final String UNFINISHED = "unfinished";
  private static final String DRAFT = ".new";
  private static final String JOURNAL = "journal";
  private static final Pattern FORMAT_LINE = Pattern.compile("entente (\\d{1,9})\\s*");

  /** Fills a draft of a directory, up to and including its format file. */
  interface Filler<T> {
    T fill(DataDirectory draft) throws IOException;
  }

  boolean isBackup() {
    return Files.exists(path.resolve(BACKUP_FILE));
  }

  void refuseBackup() {
    if (isBackup()) {
      throw new JournalException(
          path + " is a backup; make a data directory of it with \"entente restore\"");
    }
  }

  boolean isMember() {
    return Files.exists(path.resolve(MEMBER_FILE));
  }

  Path journal() {
    return path.resolve(JOURNAL);
  }

  /** Whether it holds a journal. Refuses one that this release cannot read. */
  boolean isFormatted() throws IOException {
    Path file = path.resolve(isBackup() ? BACKUP_FILE : FORMAT_FILE);
    if (!Files.exists(file)) {
      return false;
    }
    Matcher line = FORMAT_LINE.matcher(new String(Files.readAllBytes(file), UTF_8));
    if (!line.matches()) {
      throw new JournalException(file + " does not name a format of Entente");
    }
    int version = Integer.parseInt(line.group(1));
    if (version > JournalFormat.VERSION) {
      throw new JournalException(
          this
              + " has format "
              + version
              + ", which is newer than this release's format "
              + JournalFormat.VERSION
              + "; upgrade Entente");
    }
    return true;
  }

  /** Makes the folder, and refuses one that holds something else. */
  void prepare() throws IOException {
    prepare(Set.of(JOURNAL, FORMAT_FILE + DRAFT, MEMBER_FILE, MEMBER_FILE + DRAFT, ALERTS_FILE));
  }

  private void prepare(Set<String> allowed) throws IOException {
    if (Files.exists(path) && !Files.isDirectory(path)) {
      throw new JournalException(this + " is a file, not a directory");
    }
    Files.createDirectories(path);
    for (Path file : list(path)) {
      String name = file.getFileName().toString();
      if (!name.startsWith(".") && !name.equals("lost+found") && !allowed.contains(name)) {
        throw new JournalException(
            path
                + " holds other files, such as "
                + Text.quote(name)
                + "; give an empty or new folder");
      }
    }
    closeToOthers();
  }

  /**
   * Leaves the folder to its owner if every user may use it, since the journal holds payloads and
   * secrets. One that is shared with a group alone stays so.
   */
  void closeToOthers() throws IOException {
    try {
      closeToOthers(path);
    } catch (FileSystemException e) {
      // A mounted volume may belong to another user. The launcher's umask covers what is made in
      // it.
      for (String name : List.of(JOURNAL, "raft", "lines")) {
        if (Files.exists(path.resolve(name))) {
          closeToOthers(path.resolve(name));
        }
      }
    }
  }

  private static void closeToOthers(Path file) throws IOException {
    PosixFileAttributeView view = Files.getFileAttributeView(file, PosixFileAttributeView.class);
    if (view != null
        && !PosixFilePermissions.toString(view.readAttributes().permissions()).endsWith("---")) {
      view.setPermissions(
          PosixFilePermissions.fromString(Files.isDirectory(file) ? "rwx------" : "rw-------"));
    }
  }

  /**
   * Makes this directory from a draft inside it, which keeps a server from opening it half made.
   */
  <T> T build(String mark, Filler<T> filler) {
    DataDirectory draft = new DataDirectory(path.resolve(UNFINISHED));
    try {
      prepare(Set.of());
      Files.createDirectory(draft.path);
      T result;
      try {
        Files.createDirectory(draft.journal());
        result = filler.fill(draft);
        syncAll(draft.journal());
        sync(draft.path.resolve(FORMAT_FILE));
      } catch (IOException | RuntimeException e) {
        delete(draft.path);
        throw e;
      }
      Files.move(draft.journal(), journal());
      Files.move(draft.path.resolve(FORMAT_FILE), path.resolve(mark));
      Files.delete(draft.path);
      syncFolder();
      return result;
    } catch (IOException e) {
      throw new JournalException("cannot make " + path + ": " + e);
    }
  }

  /** A free path on the journal's own file system, where a checkpoint can use hard links. */
  Path newCheckpoint() {
    return path.resolve(CHECKPOINT + UUID.randomUUID());
  }

  /** Drops what a crash during a backup has left. */
  void dropCheckpoints() throws IOException {
    for (Path file : list(path)) {
      if (file.getFileName().toString().startsWith(CHECKPOINT)) {
        delete(file);
      }
    }
  }

  static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.sorted().toList();
    }
  }

  /** Deletes a file or a folder with all that it holds, and follows no link. */
  public static void delete(Path tree) throws IOException {
    if (Files.isDirectory(tree, LinkOption.NOFOLLOW_LINKS)) {
      for (Path file : list(tree)) {
        delete(file);
      }
    }
    Files.deleteIfExists(tree);
  }

  /** Comes after the journal's creation, so that a mark with no journal always means loss. */
  void markFormatted() throws IOException {
    mark(FORMAT_FILE, FORMAT_TEXT);
  }

  /** Writes a small file, whole or not at all. */
  void mark(String name, String text) throws IOException {
    Path draft = Files.writeString(path.resolve(name + DRAFT), text);
    sync(draft);
    Files.move(draft, path.resolve(name), StandardCopyOption.ATOMIC_MOVE);
    syncFolder();
  }

  private void syncFolder() throws IOException {
    sync(path);
    sync(requireNonNullElse(path.toAbsolutePath().getParent(), path));
  }

  /** Syncs a file, or a folder and all that is in it. */
  static void syncAll(Path tree) throws IOException {
    if (Files.isDirectory(tree)) {
      for (Path file : list(tree)) {
        syncAll(file);
      }
    }
    sync(tree);
  }

  static void sync(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file)) {
      channel.force(true);
    }
  }

  @Override
  public String toString() {
    return "data directory " + path;
  }
}
