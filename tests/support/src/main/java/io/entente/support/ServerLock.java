package io.entente.support;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Keeps other JVMs of the tests away from a server, until it is closed. */
public final class ServerLock implements AutoCloseable {
  private final FileChannel file;

  public ServerLock(String server) throws IOException {
    file =
        FileChannel.open(
            Files.createDirectories(Path.of("../../target")).resolve(server + ".lock"),
            StandardOpenOption.CREATE,
            StandardOpenOption.WRITE);
    file.lock();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
