package io.entente.coordinator.internal.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.entente.protocol.internal.Pem;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedKeyManager;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/**
 * One end of TLS connections, as its PEM files last had it. What it gives out follows each {@link
 * #refresh}, for new connections. One thread refreshes, and any may use it.
 */
public final class TlsFiles {
  private static final Duration NOTICE = Duration.ofDays(14);

  private final List<Path> authorities;
  private final @Nullable Path certificate;
  private final @Nullable Path key;
  private volatile Loaded loaded;

  /** The files' text at the latest look. */
  private List<String> seen;

  /** The files' text, and what was made of it. */
  private record Loaded(
      List<String> text,
      SSLContext context,
      List<X509Certificate> chain,
      List<X509Certificate> trusted,
      @Nullable X509ExtendedKeyManager keys,
      @Nullable X509ExtendedTrustManager trust) {}

  /** With no authorities it trusts the JVM's. Refuses files that cannot be used. */
  public TlsFiles(List<Path> authorities, @Nullable Path certificate, @Nullable Path key) {
    this.authorities = authorities;
    this.certificate = certificate;
    this.key = key;
    seen = read();
    loaded = load(seen);
  }

  public SSLContext context() {
    return new ReloadingSslContext(() -> loaded.context);
  }

  /** It must have a certificate. */
  public KeyManager keyManager() {
    return new ReloadingKeyManager(() -> requireNonNull(loaded.keys));
  }

  /** It must have authorities. */
  public TrustManager trustManager() {
    return new ReloadingTrustManager(() -> requireNonNull(loaded.trust));
  }

  /** Why peers would refuse its certificate at this time, or null. */
  public @Nullable String invalidity(Instant now) {
    return invalidity(loaded, now);
  }

  private @Nullable String invalidity(Loaded files, Instant now) {
    if (files.chain.isEmpty()) {
      return null;
    }
    Instant start = files.chain.get(0).getNotBefore().toInstant();
    if (now.isBefore(start)) {
      return "the certificate in " + certificate + " is not valid before " + start;
    }
    return now.isAfter(end(files.chain.get(0)))
        ? "the certificate in " + certificate + " expired at " + end(files.chain.get(0))
        : null;
  }

  /**
   * Takes up files that have changed and have then stayed the same for one look, since a
   * certificate and its key are not written at once. Returns what an operator must know, or null.
   */
  public @Nullable String refresh(Instant now) {
    List<String> text = read();
    boolean steady = text.equals(seen);
    seen = text;
    String flaw = steady && !text.equals(loaded.text) ? replace(text, now) : null;
    return flaw != null ? flaw + "; the earlier certificates stay in use" : expiry(now);
  }

  private @Nullable String replace(List<String> text, Instant now) {
    try {
      Loaded next = load(text);
      String flaw = invalidity(next, now);
      if (flaw == null && text.equals(read())) {
        loaded = next;
      }
      return flaw;
    } catch (RefusedException e) {
      return e.detail();
    }
  }

  /** A bundle of authorities often keeps old ones, so only the last of those to expire counts. */
  private @Nullable String expiry(Instant now) {
    return Stream.concat(
            loaded.chain.stream(),
            loaded.trusted.stream().max(Comparator.comparing(TlsFiles::end)).stream())
        .filter(each -> now.isAfter(end(each).minus(notice(each))))
        .min(Comparator.comparing(TlsFiles::end))
        .map(
            each ->
                "the certificate "
                    + Text.quote(each.getSubjectX500Principal().getName())
                    + " in "
                    + (loaded.chain.contains(each) ? certificate : authorities.get(0))
                    + (now.isAfter(end(each)) ? " expired at " : " expires at ")
                    + end(each))
        .orElse(null);
  }

  /** A short-lived certificate is always near its end, so it gets a quarter of its life. */
  private static Duration notice(X509Certificate certificate) {
    Duration quarter =
        Duration.between(certificate.getNotBefore().toInstant(), end(certificate)).dividedBy(4);
    return quarter.compareTo(NOTICE) < 0 ? quarter : NOTICE;
  }

  private static Instant end(X509Certificate certificate) {
    return certificate.getNotAfter().toInstant();
  }

  private List<Path> files() {
    return Stream.concat(authorities.stream(), Stream.of(certificate, key).filter(Objects::nonNull))
        .toList();
  }

  private List<String> read() {
    List<String> text = new ArrayList<>();
    for (Path file : files()) {
      try {
        text.add(Files.readString(file, ISO_8859_1));
      } catch (IOException e) {
        text.add(""); // Loading it says why.
      }
    }
    return text;
  }

  private Loaded load(List<String> text) {
    for (int i = 0; i < text.size(); i++) {
      if (text.get(i).lastIndexOf("-----BEGIN") > text.get(i).lastIndexOf("-----END")) {
        throw RefusedException.invalid(files().get(i) + " is cut short");
      }
    }
    try {
      return new Loaded(
          text,
          Pem.trusting(authorities, certificate, key),
          certificate == null ? List.of() : certificates(List.of(certificate)),
          certificates(authorities),
          certificate == null || key == null
              ? null
              : (X509ExtendedKeyManager) Pem.identity(certificate, key)[0],
          authorities.isEmpty() ? null : (X509ExtendedTrustManager) Pem.trust(authorities)[0]);
    } catch (GeneralSecurityException | IOException e) {
      throw RefusedException.invalid("cannot set up TLS: " + Text.cause(e));
    }
  }

  private static List<X509Certificate> certificates(List<Path> files) {
    return files.stream()
        .flatMap(file -> Pem.certificates(file).stream())
        .map(X509Certificate.class::cast)
        .toList();
  }
}
