package io.entente.coordinator.internal.dispatch.policy;

import static java.util.Objects.requireNonNullElse;

import io.entente.coordinator.internal.document.ApiField;
import io.entente.coordinator.internal.document.FieldChecks;
import io.entente.protocol.internal.Names;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A state or a weight for the instances that it selects. A null selector selects every one.
 *
 * @param weight 0 where it says nothing of that
 */
public record InstanceRule(
    @Nullable String application,
    @Nullable String instance,
    @Nullable String version,
    InstanceRule.@Nullable State state,
    int weight) {
  private static final int MAX_WEIGHT = 1000;

  /** Which calls an instance may get. */
  public enum State {
    ACTIVE,
    /** No new work, and phase two only where no active instance could take it. */
    DRAINING,
    /** None at all. */
    BLOCKED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** What all the rules together say of one instance. */
  public record Standing(State state, int weight) {
    public static final Standing USUAL = new Standing(State.ACTIVE, 1);
  }

  public Standing applyTo(
      Standing before, String itsApplication, String id, @Nullable String itsVersion) {
    boolean selects =
        (application == null || application.equals(itsApplication))
            && (instance == null || instance.equals(id))
            && (version == null || version.equals(itsVersion));
    return selects
        ? new Standing(
            requireNonNullElse(state, before.state), weight == 0 ? before.weight : weight)
        : before;
  }

  /** As people write it. Component names are the field names. */
  public record Document(
      @Nullable String application,
      @Nullable String instance,
      @Nullable String version,
      @ApiField(choices = {"active", "draining", "blocked"}) @Nullable String state,
      @ApiField(min = 1, max = 1000) @Nullable Integer weight) {
    public InstanceRule check(String at) {
      String release = version;
      if (application == null && instance == null) {
        throw FieldChecks.wrong(at, "needs application, instance or both");
      } else if (state == null && weight == null) {
        throw FieldChecks.wrong(at, "needs state, weight or both");
      }
      return new InstanceRule(
          FieldChecks.name(at + ".application", application),
          FieldChecks.name(at + ".instance", instance),
          release == null
              ? null
              : FieldChecks.convert(at + ".version", () -> Names.checkVersion(release)),
          state == null
              ? null
              : State.valueOf(
                  FieldChecks.choice(at + ".state", state, "active", "draining", "blocked")
                      .toUpperCase(Locale.ROOT)),
          FieldChecks.count(at + ".weight", weight, 1, MAX_WEIGHT, 0));
    }
  }
}
