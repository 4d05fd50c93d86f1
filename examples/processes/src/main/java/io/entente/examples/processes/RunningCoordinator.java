package io.entente.examples.processes;

import java.io.IOException;
import java.net.URI;

/** A running coordinator: one process, or a cluster of them. */
public interface RunningCoordinator extends AutoCloseable {
  /** What an SDK connects to. */
  String address();

  /** The HTTP port of the node that leads. */
  URI httpAddress();

  /** Waits until every transaction has finished. */
  void awaitNoneOpen() throws IOException;

  @Override
  void close();
}
