package io.entente.coordinator.internal.storage.replication.ratis;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The nodes to which this one sends its log, while it leads. Safe for many threads. */
public final class FollowerAppenders {
  /** Its name among Ratis's parameters. */
  static final String KEY = "entente.followers";

  private final Map<String, FollowerAppender> latest = new ConcurrentHashMap<>();

  void add(FollowerAppender appender) {
    latest.put(appender.getFollowerId().toString(), appender);
  }

  public @Nullable FollowerAppender of(String id) {
    FollowerAppender appender = latest.get(id);
    return appender != null && appender.isRunning() ? appender : null;
  }

  public List<FollowerAppender> all() {
    return latest.values().stream().filter(FollowerAppender::isRunning).toList();
  }
}
