package io.entente.spring.internal.web;

import java.util.List;

/** The headers that carry a transaction, and what HTTP says of methods. */
public final class TransactionHeaders {
  public static final String XID = "Entente-Xid";
  public static final String TICKET = "Entente-Ticket";
  public static final String REQUEST = "Entente-Request";

  /**
   * Marks a call from the coordinator to an HTTP participant, which has an xid and joins nothing.
   */
  public static final String PHASE = "Entente-Phase";

  /**
   * In a response, the method and the path of the request that has joined. A client may have
   * followed a redirect, and the answer of a login page must not pass for that of the write.
   */
  public static final String JOINED = "Entente-Joined";

  /**
   * The headers that carry a transaction. An application may copy them from the request that it
   * serves to one that it sends, whichever host that goes to.
   */
  public static final List<String> CARRIED = List.of(XID, TICKET, REQUEST);

  private TransactionHeaders() {}

  public static boolean isRedirect(int status) {
    return status >= 300 && status < 400 && status != 304;
  }

  public static boolean onlyReads(String method) {
    return method.equals("GET") || method.equals("HEAD") || method.equals("OPTIONS");
  }
}
