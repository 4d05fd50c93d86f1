package io.entente.benchmark.seata;

import io.entente.benchmark.load.LoadProcess;
import io.seata.server.ServerApplication;
import java.io.IOException;
import java.io.PrintStream;
import java.net.NetworkInterface;

/** Seata's coordinator on its file store. Arguments: its folder, and "sync" or "async". */
public final class SeataServer {
  private SeataServer() {}

  public static void main(String[] args) throws IOException {
    // It listens on every address, with a well-known password, whatever it is told.
    for (NetworkInterface each : NetworkInterface.networkInterfaces().toList()) {
      if (each.isUp() && !each.isLoopback()) {
        throw new IllegalStateException(
            "Seata must run in a network that has only loopback; bin/bench makes one");
      }
    }
    PrintStream parent = System.out;
    System.setOut(System.err);
    System.setProperty("log.home", args[0]);
    System.setProperty("logging.config", "classpath:logback.xml");
    System.setProperty("seata.store.mode", "file");
    System.setProperty("seata.store.file.dir", args[0] + "/sessions");
    System.setProperty("seata.store.file.flush-disk-mode", args[1]);
    ServerApplication.main(new String[0]);
    parent.println(LoadProcess.READY);
  }
}
