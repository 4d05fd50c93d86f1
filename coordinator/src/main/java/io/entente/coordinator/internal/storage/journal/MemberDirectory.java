package io.entente.coordinator.internal.storage.journal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The data directory of a member of a cluster: its mark, its store, and the store's snapshots. */
public final class MemberDirectory {
  /** What to do about a member that cannot follow its cluster. */
  public static final String REPLACE =
      "stop it, keep its directory in case it has transactions that the others have lost, and start"
          + " it on an empty one";

  private static final Pattern MARK =
      Pattern.compile(
          "cluster ([0-9a-f-]{36})\\s+node (\\S+)\\s+founder (true|false)\\s+peers(.*)",
          Pattern.DOTALL);
  private static final Pattern SNAPSHOT = Pattern.compile("(\\d{1,18})-(\\d{1,18})");
  private static final String DIVERGED_FILE = "DIVERGED";

  private final DataDirectory directory;
  private final long cacheBytes;

  /**
   * Whose directory it is.
   *
   * @param peers the other nodes' Raft addresses at the latest start
   */
  public record Mark(UUID cluster, String node, boolean founder, List<String> peers) {}

  /** A checkpoint of the store after the Raft entry with this term and index. */
  public record Snapshot(long term, long index, List<Path> files) {}

  public MemberDirectory(Path path, long cacheBytes) {
    this.cacheBytes = cacheBytes;
    directory = new DataDirectory(path);
  }

  /**
   * Null unless it is a member's. Refuses a folder that could not become one, and changes nothing.
   */
  public @Nullable Mark mark() {
    try {
      directory.refuseBackup();
      if (!directory.isFormatted() && !directory.isMember()) {
        directory.prepare();
      }
      if (!directory.isMember()) {
        return null;
      }
      Path file = directory.path().resolve(DataDirectory.MEMBER_FILE);
      Matcher mark = MARK.matcher(Files.readString(file));
      if (!mark.matches()) {
        throw new JournalException(file + " does not name a cluster and a node");
      }
      return new Mark(
          UUID.fromString(mark.group(1)),
          mark.group(2),
          Boolean.parseBoolean(mark.group(3)),
          Pattern.compile("\\s+")
              .splitAsStream(mark.group(4))
              .filter(peer -> !peer.isEmpty())
              .toList());
    } catch (IOException e) {
      throw failure("open", e);
    }
  }

  /** Whether it holds a single node's journal. */
  public boolean isSingleNodes() {
    try {
      return directory.isFormatted() && !directory.isMember();
    } catch (IOException e) {
      throw failure("open", e);
    }
  }

  /** Marks it, which keeps a single node from opening it ever after. */
  public void mark(Mark mark) {
    if (isSingleNodes()) {
      RocksStore.open(directory, cacheBytes).close(); // Refuses one that is in use, or damaged.
    }
    try {
      directory.mark(
          DataDirectory.MEMBER_FILE,
          "cluster %s\nnode %s\nfounder %s\npeers %s\n"
              .formatted(mark.cluster, mark.node, mark.founder, String.join(" ", mark.peers)));
    } catch (IOException e) {
      throw failure("write to", e);
    }
  }

  /** Opens the store, and first finishes a {@link #replaceStore} that a crash cut short. */
  public RocksStore open() {
    Snapshot latest = latest();
    return latest != null && !Files.exists(directory.journal())
        ? replaceStore(latest)
        : RocksStore.open(directory, cacheBytes);
  }

  /** Where Raft keeps its log and its votes. */
  public Path raft() {
    return directory.path().resolve("raft");
  }

  /** Raft replaces this folder whole with {@link #incoming}'s when it has received a snapshot. */
  public Path snapshots() {
    return raft().resolve("snapshots");
  }

  public Path incoming() {
    return raft().resolve("incoming");
  }

  /** Records that its log has turned out to differ from its cluster's. */
  public void markDiverged() {
    try {
      directory.mark(DIVERGED_FILE, "This member's log differs from its cluster's.\n");
    } catch (IOException e) {
      throw failure("write to", e);
    }
  }

  public boolean hasDiverged() {
    return Files.exists(directory.path().resolve(DIVERGED_FILE));
  }

  /** How much of a snapshot has arrived. */
  public long incomingBytes() {
    return size(incoming().toFile());
  }

  /** Raft moves these files at any time, and one that has gone counts as empty. */
  private static long size(File tree) {
    File[] files = tree.listFiles();
    return files == null
        ? tree.length()
        : Arrays.stream(files).mapToLong(MemberDirectory::size).sum();
  }

  /** The size of the tables that the store has dropped, and the snapshot still links to. */
  public long bytesOnlyInSnapshot() {
    Snapshot latest = latest();
    return latest == null
        ? 0
        : latest.files.stream()
            .filter(file -> file.toString().endsWith(".sst"))
            .filter(file -> !Files.exists(directory.journal().resolve(file.getFileName())))
            .mapToLong(file -> file.toFile().length())
            .sum();
  }

  public @Nullable Snapshot latest() {
    try {
      Snapshot latest = null;
      for (Path folder : DataDirectory.list(snapshots())) {
        Matcher name = SNAPSHOT.matcher(folder.getFileName().toString());
        if (name.matches() && (latest == null || Long.parseLong(name.group(2)) > latest.index)) {
          latest =
              new Snapshot(
                  Long.parseLong(name.group(1)),
                  Long.parseLong(name.group(2)),
                  // Raft leaves a checksum beside each file that it has received.
                  DataDirectory.list(folder).stream()
                      .filter(file -> !file.toString().endsWith(".md5"))
                      .toList());
        }
      }
      return latest;
    } catch (NoSuchFileException e) {
      return null;
    } catch (IOException e) {
      throw failure("read", e);
    }
  }

  /** Takes a snapshot in place of the earlier ones. Nothing may write to the store meanwhile. */
  public Snapshot snapshot(RocksStore store, long term, long index) {
    try {
      Files.createDirectories(snapshots());
      Path made = snapshots().resolve(term + "-" + index);
      if (!Files.exists(made)) {
        Files.move(store.checkpoint(directory.newCheckpoint()), made);
        syncFolders();
      }
      for (Path other : DataDirectory.list(snapshots())) {
        if (!other.equals(made)) {
          DataDirectory.delete(other);
        }
      }
      return requireNonNull(latest());
    } catch (IOException e) {
      throw failure("write to", e);
    }
  }

  /**
   * Takes the latest snapshot again, of a store that has not changed since. A crash may leave none,
   * but then the store is synced, and the next start takes one.
   */
  public Snapshot renewSnapshot(RocksStore store, long term, long index) {
    try {
      Path fresh = store.checkpoint(directory.newCheckpoint());
      Path place = snapshots().resolve(term + "-" + index);
      Path old = Files.move(place, directory.newCheckpoint());
      Files.move(fresh, place);
      syncFolders();
      DataDirectory.delete(old);
      return requireNonNull(latest());
    } catch (IOException e) {
      throw failure("write to", e);
    }
  }

  /** Makes a snapshot that has arrived durable, before Raft drops the log that it replaces. */
  public synchronized void syncIncoming() {
    try {
      DataDirectory.syncAll(incoming());
    } catch (IOException e) {
      throw failure("write to", e);
    }
  }

  /** Drops the snapshots that arrived in part, but for the newest, which may still be arriving. */
  public synchronized void dropBrokenTransfers() {
    File[] transfers = requireNonNullElse(incoming().toFile().listFiles(), new File[0]);
    try {
      for (File old :
          Arrays.stream(transfers)
              .sorted(Comparator.comparing(File::lastModified).reversed())
              .skip(1)
              .toList()) {
        DataDirectory.delete(old.toPath());
      }
    } catch (IOException e) {
      throw failure("write to", e);
    }
  }

  /** Drops them all. None may be arriving. */
  public void dropIncoming() {
    try {
      DataDirectory.delete(incoming());
    } catch (IOException e) {
      throw failure("write to", e);
    }
  }

  /** Makes the store, which must be closed, a copy of a snapshot, and opens it. */
  public RocksStore replaceStore(Snapshot snapshot) {
    try {
      syncFolders();
      Path copy = Files.createDirectory(directory.newCheckpoint());
      for (Path file : snapshot.files) {
        if (file.toString().endsWith(".sst")) {
          Files.createLink(copy.resolve(file.getFileName()), file); // A table never changes.
        } else {
          Files.copy(file, copy.resolve(file.getFileName()));
        }
      }
      DataDirectory.syncAll(copy);
      if (Files.exists(directory.journal())) {
        Files.move(directory.journal(), directory.newCheckpoint()); // Opening drops it.
      }
      Files.move(copy, directory.journal());
      syncFolders();
    } catch (IOException e) {
      throw failure("write to", e);
    }
    return RocksStore.open(directory, cacheBytes);
  }

  private void syncFolders() throws IOException {
    for (Path folder : List.of(snapshots(), raft(), directory.path())) {
      DataDirectory.sync(folder);
    }
  }

  private JournalException failure(String verb, IOException cause) {
    return new JournalException("cannot " + verb + " " + directory + ": " + cause);
  }

  @Override
  public String toString() {
    return directory.toString();
  }
}
