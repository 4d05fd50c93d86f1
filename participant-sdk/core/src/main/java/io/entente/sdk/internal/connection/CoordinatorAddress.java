package io.entente.sdk.internal.connection;

import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where the coordinator is. The name is looked up again for every connection. */
public record CoordinatorAddress(String host, int port) {
  private static final int DEFAULT_PORT = 7440;
  private static final Pattern FORM = Pattern.compile("([\\w.-]+|\\[[\\w:.%]+])(?::(\\d{1,5}))?");

  /** Reads one address, or several with commas between them. */
  public static List<CoordinatorAddress> parseAll(String text) {
    return Arrays.stream(text.split(",", -1)).map(CoordinatorAddress::parse).toList();
  }

  static CoordinatorAddress parse(String text) {
    Matcher form = FORM.matcher(text.strip());
    if (form.matches()) {
      int port = form.group(2) == null ? DEFAULT_PORT : Integer.parseInt(form.group(2));
      if (port > 0 && port <= 65_535) {
        return new CoordinatorAddress(form.group(1), port);
      }
    }
    throw RefusedException.invalid(
        "the coordinator's address "
            + Text.quote(text)
            + " must be HOST:PORT, like 127.0.0.1:7440");
  }

  /** Successive attempts take the name's addresses in turn. */
  InetSocketAddress resolve(int attempt) throws UnknownHostException {
    InetAddress[] all = InetAddress.getAllByName(host);
    return new InetSocketAddress(all[Math.floorMod(attempt, all.length)], port);
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
