package io.entente.coordinator.internal.transaction.engine;

/**
 * Whose queue a call waits in.
 *
 * @param name what plans, rules and operators call it
 */
public record Destination(Kind kind, String name) {
  public static final Destination NOWHERE = new Destination(Kind.NOWHERE, "-");

  /** Who is behind a destination. */
  public enum Kind {
    /** SDKs, which connect and announce it. */
    RESOURCE,
    /** An HTTP participant's scheme, host and port. */
    ORIGIN,
    /** Nobody. It takes the phases of HTTP branches that have no URL, which are done at once. */
    NOWHERE
  }

  /** Reads a name as plans store it. No resource's name has a slash, and every origin has one. */
  public static Destination parse(String name) {
    return name.equals(NOWHERE.name)
        ? NOWHERE
        : new Destination(name.contains("/") ? Kind.ORIGIN : Kind.RESOURCE, name);
  }

  public boolean isHttp() {
    return kind != Kind.RESOURCE;
  }
}
