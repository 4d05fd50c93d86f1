package io.entente.coordinator.internal.transaction.state;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.jspecify.annotations.Nullable;

/**
 * Durable state outside transactions. A fact replaces the one before it under its key. Each kind is
 * a record with a {@link Tag}, and its component names are the stored format.
 */
public interface Fact {
  String BINDINGS = "binding/";
  String IDENTITY = "identity";
  String CLOCK = "clock";
  String RESTORE = "restore";

  /**
   * The byte that a stored fact starts with. No tag is ever reused; docs/internals/formats.md lists
   * them.
   */
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.TYPE)
  @interface Tag {
    int value();
  }

  /** Its key in the journal. */
  String place();

  /** The bytes of users' data in it, which count against the memory that waits for a sync. */
  default long payloadBytes() {
    return 0;
  }

  /** What the server's log says once it is durable, or null for nothing. */
  default @Nullable String logLine() {
    return null;
  }

  /** What tells this log from any other. It is written once, and backups and members share it. */
  @Tag(9)
  record Identity(String id) implements Fact {
    @Override
    public String place() {
      return IDENTITY;
    }
  }

  /**
   * The latest restore of this log from a backup.
   *
   * @param watermark the backup's, so that what it has missed began no earlier
   * @param settledAt when an operator said that all of that has been settled, or 0
   */
  @Tag(11)
  record Restore(long at, long watermark, long settledAt) implements Fact {
    /** Null unless the log has been restored, and that has not been settled. */
    public static @Nullable Restore unsettled(DurableState state) {
      Restore restore = state.fact(RESTORE, Restore.class);
      return restore != null && restore.settledAt == 0 ? restore : null;
    }

    @Override
    public String place() {
      return RESTORE;
    }
  }
}
