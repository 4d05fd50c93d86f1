package io.entente.sdk.internal;

import static java.util.stream.Collectors.joining;

import io.entente.sdk.DataLoss;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The settings under which one store can lose what it confirmed, so that one refusal names all. */
public final class DurabilityFindings {
  private final Set<DataLoss> accepted;
  private final Set<DataLoss> refused = EnumSet.noneOf(DataLoss.class);
  private final Set<String> causes = new LinkedHashSet<>();

  public DurabilityFindings(Set<DataLoss> accepted) {
    this.accepted = accepted;
  }

  /** Notes a setting, with the value that would be safe. */
  public void add(DataLoss loss, String cause) {
    if (!accepted.contains(loss)) {
      refused.add(loss);
      causes.add(cause);
    }
  }

  /**
   * Throws if there is a loss that the user has not accepted.
   *
   * @param acceptors the methods that take the accepted losses
   * @param property the Spring property that takes them, if there is one
   */
  public void refuseUnaccepted(String server, String acceptors, @Nullable String property) {
    if (refused.isEmpty()) {
      return;
    }
    Set<DataLoss> needed = EnumSet.copyOf(refused);
    needed.addAll(accepted);
    String constants = needed.stream().map(loss -> "DataLoss." + loss).collect(joining(", "));
    String names =
        needed.stream()
            .map(loss -> loss.name().toLowerCase(Locale.ROOT).replace('_', '-'))
            .collect(joining(","));
    throw new IllegalStateException(
        "%s can lose writes that it has confirmed: %s. To accept that, give Set.of(%s) to %s%s"
            .formatted(
                server,
                String.join("; ", causes),
                constants,
                acceptors,
                property == null ? "" : ", or in Spring set " + property + "=" + names));
  }
}
