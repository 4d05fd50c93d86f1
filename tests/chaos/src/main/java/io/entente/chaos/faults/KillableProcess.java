package io.entente.chaos.faults;

import io.entente.examples.processes.ChildProcess;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** A process of this run's own, which can be killed and started again, or frozen. */
public final class KillableProcess implements AutoCloseable {
  public final String name;

  private final Callable<ChildProcess> starter;
  private ChildProcess child;

  /** Takes a starter that returns once the process serves. */
  public KillableProcess(String name, ChildProcess running, Callable<ChildProcess> starter) {
    this.name = name;
    this.starter = starter;
    child = running;
  }

  /** PostgreSQL is many processes, and a power cut would take them all. */
  public void kill() throws IOException {
    child.freeze();
    List<ProcessHandle> helpers = child.handle().descendants().toList();
    helpers.forEach(ProcessHandle::destroyForcibly);
    child.kill();
  }

  public void restart() throws Exception {
    child = starter.call();
  }

  public void freeze(long millis) throws IOException, InterruptedException {
    child.freeze();
    List<ProcessHandle> all =
        Stream.concat(child.handle().descendants(), Stream.of(child.handle())).toList();
    try {
      ChildProcess.signal("STOP", all);
      Thread.sleep(millis);
    } finally {
      ChildProcess.signal("CONT", all);
    }
  }

  @Override
  public void close() {
    child.close();
  }
}
