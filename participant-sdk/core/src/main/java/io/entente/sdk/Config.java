package io.entente.sdk;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.entente.sdk.internal.BoundedExecutor;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An application's configuration, which follows the coordinator's. While the coordinator is away it
 * keeps the last values. Any thread may use it.
 */
public final class Config {
  private static final Logger LOG = LoggerFactory.getLogger(Config.class);

  private final List<Consumer<Snapshot>> listeners = new CopyOnWriteArrayList<>();

  /** Runs the listeners, one at a time and in order. */
  private final BoundedExecutor news;

  private volatile Snapshot current;

  /** One version, whose values belong together. */
  public static final class Snapshot {
    @JsonProperty("version")
    private final long version;

    @JsonProperty("values")
    private final Map<String, String> values;

    @JsonCreator
    Snapshot(
        @JsonProperty("version") long version, @JsonProperty("values") Map<String, String> values) {
      this.version = version;
      this.values = Collections.unmodifiableMap(new TreeMap<>(values));
    }

    /** Its number, which is 0 while the application has no configuration. */
    public long version() {
      return version;
    }

    /** Its values by their keys, in a map that cannot be changed. */
    public Map<String, String> values() {
      return values;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Snapshot that
          && version == that.version
          && values.equals(that.values);
    }

    @Override
    public int hashCode() {
      return Objects.hash(version, values);
    }

    /** Leaves the values out, since they may be secrets. */
    @Override
    public String toString() {
      return "version " + version + ", with " + values.size() + " values";
    }
  }

  /** The end of a {@link #watch}. */
  public interface Watch extends AutoCloseable {
    /** Stops the listener. A call that is under way runs to its end. */
    @Override
    void close();
  }

  Config(Snapshot first, BoundedExecutor news) {
    current = first;
    this.news = news;
  }

  /** The latest version that has arrived. */
  public Snapshot current() {
    return current;
  }

  /**
   * One value of the latest version. To read several that belong together, use {@link #current}.
   */
  public Optional<String> get(String key) {
    return Optional.ofNullable(current.values.get(key));
  }

  /**
   * Calls a listener with the current version, and then with each later one that arrives. Of
   * versions that follow closely, it may get only the last. Listeners run one at a time on a worker
   * thread.
   */
  public synchronized Watch watch(Consumer<Snapshot> listener) {
    Consumer<Snapshot> own = listener.andThen(snapshot -> {}); // The same listener may watch twice.
    listeners.add(own);
    tell(own, current);
    return () -> listeners.remove(own);
  }

  synchronized void take(Snapshot next) {
    current = next;
    listeners.forEach(listener -> tell(listener, next));
  }

  @SuppressWarnings("ReferenceEquality") // It asks whether a later one has come.
  private void tell(Consumer<Snapshot> listener, Snapshot snapshot) {
    news.run(
        () -> {
          try {
            if (snapshot == current && listeners.contains(listener)) {
              listener.accept(snapshot);
            }
          } catch (RuntimeException | Error e) {
            LOG.error("a listener has failed on configuration {}", snapshot, e);
          }
        },
        () -> LOG.debug("the client has closed before a listener heard of {}", snapshot));
  }
}
