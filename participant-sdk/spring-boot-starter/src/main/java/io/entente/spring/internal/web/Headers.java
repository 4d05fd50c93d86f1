package io.entente.spring.internal.web;

/** The headers that carry a transaction, and what HTTP says of methods. */
final class Headers {
  static final String XID = "Entente-Xid";
  static final String REQUEST = "Entente-Request";

  /**
   * Marks a call from the coordinator to an HTTP participant, which has an xid and joins nothing.
   */
  static final String PHASE = "Entente-Phase";

  private Headers() {}

  static boolean onlyReads(String method) {
    return method.equals("GET") || method.equals("HEAD") || method.equals("OPTIONS");
  }
}
