package io.entente.chaos.faults;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import io.entente.examples.processes.ChildProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;

/**
 * An ext4 image on a loop device. The image has only what the file system has sent to its device,
 * so a copy that is taken while it is mounted is what a power cut would leave.
 */
final class LoopDeviceDisk implements AutoCloseable {
  private final Path folder;
  private final Path image;
  private boolean mounted;

  /** Makes an empty disk beside a folder, and mounts it there. */
  LoopDeviceDisk(Path folder) throws IOException {
    this.folder = Files.createDirectories(folder);
    image = folder.resolveSibling("disk.img");
    ChildProcess.run(
        "mkfs.ext4", "-q", "-E", "lazy_itable_init=0,lazy_journal_init=0", image.toString(), "2G");
    mount();
  }

  /** Drops all that has not been synced. Whatever used the disk must have ended. */
  void loseUnsyncedWrites() throws IOException {
    Path copy = image.resolveSibling("cut.img");
    FileTime written;
    do {
      // A copy that the kernel's own writing has overlapped would show no single instant.
      written = Files.getLastModifiedTime(image);
      ChildProcess.run("cp", "--sparse=always", image.toString(), copy.toString());
    } while (!written.equals(Files.getLastModifiedTime(image)));
    close();
    Files.move(copy, image, REPLACE_EXISTING);
    mount();
  }

  /** By default ext4 commits every five seconds, which would hide a missing sync. */
  private void mount() throws IOException {
    ChildProcess.run("mount", "-o", "loop,commit=600,discard", image.toString(), folder.toString());
    mounted = true;
  }

  /** Unmounts it, which also detaches its loop device. */
  @Override
  public void close() throws IOException {
    if (mounted) {
      ChildProcess.run("umount", folder.toString());
      mounted = false;
    }
  }
}
