package io.entente.coordinator.internal.replication;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The nodes to which this one sends its log, while it leads. Safe for many threads. */
final class Followers {
  /** Its name among Ratis's parameters. */
  static final String KEY = "entente.followers";

  private final Map<String, Appender> latest = new ConcurrentHashMap<>();

  void add(Appender appender) {
    latest.put(appender.getFollowerId().toString(), appender);
  }

  @Nullable Appender of(String id) {
    Appender appender = latest.get(id);
    return appender != null && appender.isRunning() ? appender : null;
  }

  List<Appender> all() {
    return latest.values().stream().filter(Appender::isRunning).toList();
  }
}
