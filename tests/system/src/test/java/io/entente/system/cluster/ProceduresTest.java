package io.entente.system.cluster;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.entente.examples.processes.ChildProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@link Procedures} in a network of its own. */
class ProceduresTest {
  /**
   * The network has no route outside. It ends with the command, and so does every process in it.
   */
  private static final List<String> ISOLATED =
      List.of(
          "timeout --signal=KILL 10m unshare --net --mount --pid --fork --kill-child --mount-proc"
              .split(" "));

  @TempDir Path folder;

  private static String isolated(List<String> command) throws IOException {
    return ChildProcess.run(
        Stream.concat(ISOLATED.stream(), command.stream()).toArray(String[]::new));
  }

  private static boolean canMakeANetwork() {
    try {
      isolated(
          List.of(
              "sh",
              "-ec",
              "command -v vde_switch; command -v wirefilter; ip link add type bridge; ip link add"
                  + " type veth; ip tuntap add mode tap"));
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  @Test
  @Timeout(value = 11, unit = MINUTES)
  void everyProcedureOfTheClusterPageAndTheRunbookWorksUnderLoadOnBadLinks() throws IOException {
    assumeTrue(
        canMakeANetwork(),
        "network namespaces need root on Linux, iproute2, vde_switch and wirefilter");
    String output = isolated(NetworkHosts.java(Procedures.class.getName(), folder.toString()));
    assertThat(output).contains(Procedures.DONE);
    output.lines().filter(line -> line.matches(" *\\d+ s  .*")).forEach(System.out::println);
  }
}
