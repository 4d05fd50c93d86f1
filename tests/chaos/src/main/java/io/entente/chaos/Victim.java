package io.entente.chaos;

import io.entente.examples.processes.Child;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** A process of this run's own, which can be killed and started again, or frozen. */
final class Victim implements AutoCloseable {
  final String name;

  private final Callable<Child> starter;
  private Child child;

  /** Takes a starter that returns once the process serves. */
  Victim(String name, Child running, Callable<Child> starter) {
    this.name = name;
    this.starter = starter;
    child = running;
  }

  /** PostgreSQL is many processes, and a power cut would take them all. */
  void kill() throws IOException {
    child.freeze();
    List<ProcessHandle> helpers = child.handle().descendants().toList();
    helpers.forEach(ProcessHandle::destroyForcibly);
    child.kill();
  }

  void restart() throws Exception {
    child = starter.call();
  }

  void freeze(long millis) throws IOException, InterruptedException {
    child.freeze();
    List<ProcessHandle> all =
        Stream.concat(child.handle().descendants(), Stream.of(child.handle())).toList();
    try {
      Child.signal("STOP", all);
      Thread.sleep(millis);
    } finally {
      Child.signal("CONT", all);
    }
  }

  @Override
  public void close() {
    child.close();
  }
}
