package io.entente.coordinator.internal.api.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says whose token a request bears, by the token file as it is now. Safe for many threads. */
public final class TokenAuthenticator {
  private static final Logger LOG = LoggerFactory.getLogger(TokenAuthenticator.class);

  private final @Nullable TokenFile file;
  private String version = "";
  private List<TokenFile.Token> tokens = List.of();

  /** With no file, everyone may do everything. */
  public TokenAuthenticator(@Nullable Path path) {
    file = path == null ? null : new TokenFile(path);
    if (file != null) {
      version = file.version();
      tokens = file.read();
    }
  }

  public boolean hasTokens() {
    return file != null;
  }

  /** Refuses with {@code UNAUTHENTICATED} unless the token is in the file. */
  public Principal identify(@Nullable String token) {
    if (file == null) {
      return Principal.ANYONE;
    } else if (token == null) {
      throw new RefusedException(ErrorCode.UNAUTHENTICATED, "this coordinator needs a token");
    }
    byte[] hash = TokenFile.hash(token).getBytes(UTF_8);
    TokenFile.Token found = null;
    for (TokenFile.Token each : current(file)) {
      found = MessageDigest.isEqual(hash, each.sha256().getBytes(UTF_8)) ? each : found;
    }
    if (found == null) {
      throw new RefusedException(
          ErrorCode.UNAUTHENTICATED, "the token is unknown, or has been revoked");
    }
    return new Principal(found.name(), found.roles());
  }

  /** A file that has become unreadable must neither open the server nor stop all its work. */
  private synchronized List<TokenFile.Token> current(TokenFile source) {
    String latest = source.version();
    if (!latest.equals(version)) {
      version = latest;
      try {
        tokens = source.read();
        LOG.info("the token file has changed, and now has {} tokens", tokens.size());
      } catch (RefusedException e) {
        LOG.error("{}; the earlier tokens stay in force", Text.printable(e.detail()));
      }
    }
    return tokens;
  }
}
