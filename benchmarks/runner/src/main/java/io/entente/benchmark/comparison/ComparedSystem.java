package io.entente.benchmark.comparison;

import java.util.Arrays;
import java.util.Locale;
import picocli.CommandLine;

/** The systems that are compared. */
public enum ComparedSystem {
  ENTENTE,
  /** The bank's handlers allow group commit. */
  ENTENTE_GROUPED,
  /** Open transactions whose caller runs each Try, which is Seata's pattern. */
  ENTENTE_OPEN,
  SEATA_SYNC,
  SEATA_ASYNC,
  RESTATE,
  DBOS;

  public static ComparedSystem named(String name) {
    return Arrays.stream(values())
        .filter(each -> each.toString().equalsIgnoreCase(name))
        .findAny()
        .orElseThrow(
            () ->
                new CommandLine.TypeConversionException(
                    "'" + name + "' is not one of " + Arrays.toString(values())));
  }

  boolean isPeer() {
    return isSeata() || isWorkflowEngine();
  }

  /** Whether it is a peer that runs durable code, and has no TCC or undo log. */
  public boolean isWorkflowEngine() {
    return this == RESTATE || this == DBOS;
  }

  boolean isSeata() {
    return this == SEATA_SYNC || this == SEATA_ASYNC;
  }

  /** How long it takes until the compilers have finished with it. */
  public int warmupSeconds() {
    return isSeata() ? 120 : isWorkflowEngine() ? 90 : 45;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
