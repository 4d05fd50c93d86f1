package io.entente.protocol.internal.plan;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How a job's runs, and the branches of its split tasks, are named. Stored runs rely on it. */
public final class JobNames {
  public static final String LABEL = "job";
  private static final String PREFIX = "job:";

  /** Of one width, so that xids sort by time. */
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS'Z'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private static final Pattern PART = Pattern.compile("[^:]+:(\\d{1,6})of(\\d{1,6})");

  /** One of a split task's parts, counted from 1. */
  public record Part(int number, int count) {}

  private JobNames() {}

  public static boolean isRun(String xid) {
    return xid.startsWith(PREFIX);
  }

  /** What the xids of a job's runs start with. A job's name has no colon. */
  public static String prefix(String job) {
    return PREFIX + job + ":";
  }

  public static String xid(String job, long dueAt) {
    return prefix(job) + TIME.format(Instant.ofEpochMilli(dueAt));
  }

  /** Takes a run's xid. */
  public static String job(String xid) {
    return xid.substring(PREFIX.length(), xid.indexOf(':', PREFIX.length()));
  }

  /** Takes a run's xid. */
  public static Instant dueAt(String xid) {
    return Instant.parse(xid.substring(prefix(job(xid)).length()));
  }

  /** The branch that finds a split task's keys. A task's name has no colon. */
  public static String keysBranch(String task) {
    return task + ":keys";
  }

  public static String partBranch(String task, Part part) {
    return task + ":" + part.number + "of" + part.count;
  }

  public static boolean isSplit(String xid, String branch) {
    return isRun(xid) && branch.contains(":");
  }

  /** The task that a run's branch belongs to. */
  public static String task(String branch) {
    return branch.split(":", 2)[0];
  }

  /** Null unless the branch is a part. */
  public static @Nullable Part part(String branch) {
    Matcher part = PART.matcher(branch);
    return part.matches()
        ? new Part(Integer.parseInt(part.group(1)), Integer.parseInt(part.group(2)))
        : null;
  }
}
