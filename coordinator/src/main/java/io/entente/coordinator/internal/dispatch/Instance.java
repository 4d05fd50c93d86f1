package io.entente.coordinator.internal.dispatch;

import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.message.Message;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One connection of a participant's process. */
public final class Instance {

  /** The way to the process. No method may call back into the dispatcher. */
  public interface Connection {
    boolean hasRoom();

    /** Takes an {@link Invocation} or a {@link Message.PlainCall}. */
    void send(long id, Message call);
  }

  private final String application;
  private final String id;
  private final @Nullable String version;
  private final String address;
  public final Connection connection;
  final Map<String, Subscription> resources = new LinkedHashMap<>();
  final Map<Long, InFlightAttempt> attempts = new LinkedHashMap<>();

  /** Counts down: ids below zero are the coordinator's, and those above are the client's. */
  private long lastId;

  public Instance(String application, String id, String address, Connection outlet) {
    this(application, id, null, address, outlet);
  }

  public Instance(
      String application, String id, @Nullable String version, String address, Connection outlet) {
    this.application = application;
    this.id = id;
    this.version = version;
    this.address = address;
    this.connection = outlet;
  }

  /** Returns the id under which the attempt is to be sent. */
  long add(InFlightAttempt sent) {
    attempts.put(--lastId, sent);
    return lastId;
  }

  /** Stands for all HTTP participants, whose calls leave through {@link UrlCaller}. */
  static Instance ofOrigins() {
    return new Instance(
        "http",
        "-",
        "-",
        new Connection() {
          @Override
          public boolean hasRoom() {
            return true;
          }

          @Override
          public void send(long id, Message call) {
            throw new IllegalStateException("a call to a resource is queued for an origin");
          }
        });
  }

  public String application() {
    return application;
  }

  /** Names the process, and stays the same when it reconnects. */
  public String id() {
    return id;
  }

  /** Its application's version, if it has given one. */
  public @Nullable String version() {
    return version;
  }

  public String address() {
    return address;
  }

  @Override
  public String toString() {
    return application + "/" + id;
  }
}
