package io.entente.protocol.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** TLS from PEM files, for both ends of a connection. A refusal names the file and the cause. */
public final class Pem {
  private static final Pattern BLOCK =
      Pattern.compile("-----BEGIN ([A-Z ]+)-----(.*?)-----END ", Pattern.DOTALL);

  private Pem() {}

  /**
   * Makes a context.
   *
   * @param authorities whom to trust, or null for the JVM's own list
   * @param certificate this end's certificate and then its chain, or null with no {@code key}
   */
  public static SSLContext context(
      @Nullable Path authorities, @Nullable Path certificate, @Nullable Path key) {
    return trusting(authorities == null ? List.of() : List.of(authorities), certificate, key);
  }

  /** Like {@link #context}, and trusts the certificates in all these files. */
  public static SSLContext trusting(
      List<Path> authorities, @Nullable Path certificate, @Nullable Path key) {
    if ((certificate == null) != (key == null)) {
      throw RefusedException.invalid("a certificate and its key must be given together");
    }
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(
          certificate == null || key == null ? null : identity(certificate, key),
          authorities.isEmpty() ? null : trust(authorities),
          null);
      return context;
    } catch (GeneralSecurityException | IOException e) {
      throw RefusedException.invalid("cannot set up TLS: " + Text.cause(e));
    }
  }

  public static TrustManager[] trust(List<Path> files)
      throws GeneralSecurityException, IOException {
    KeyStore store = emptyStore();
    for (Certificate authority :
        files.stream().flatMap(file -> certificates(file).stream()).toList()) {
      store.setCertificateEntry("authority-" + store.size(), authority);
    }
    TrustManagerFactory factory =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    factory.init(store);
    return factory.getTrustManagers();
  }

  public static KeyManager[] identity(Path certificate, Path key)
      throws GeneralSecurityException, IOException {
    List<Certificate> chain = certificates(certificate);
    List<byte[]> keys = blocks(key, "PRIVATE KEY");
    if (keys.isEmpty()) {
      throw RefusedException.invalid(
          key
              + " holds no unencrypted PKCS #8 key; convert it with: openssl pkey -in OLD -out NEW");
    }
    PublicKey known = chain.get(0).getPublicKey();
    PrivateKey secret;
    try {
      secret =
          KeyFactory.getInstance(known.getAlgorithm())
              .generatePrivate(new PKCS8EncodedKeySpec(keys.get(0)));
      requirePair(known, secret);
    } catch (InvalidKeySpecException | SignatureException e) {
      throw RefusedException.invalid(
          key + " is not the key of the first certificate in " + certificate);
    }
    KeyStore store = emptyStore();
    store.setKeyEntry("own", secret, new char[0], chain.toArray(Certificate[]::new));
    KeyManagerFactory factory =
        KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    factory.init(store, new char[0]);
    return factory.getKeyManagers();
  }

  /** A wrong key would otherwise show only at the other end, as a failed handshake. */
  private static void requirePair(PublicKey known, PrivateKey secret)
      throws GeneralSecurityException {
    Signature signature =
        Signature.getInstance(
            switch (known.getAlgorithm()) {
              case "RSA" -> "SHA256withRSA";
              case "EC" -> "SHA256withECDSA";
              default -> known.getAlgorithm();
            });
    signature.initSign(secret);
    byte[] signed = signature.sign();
    signature.initVerify(known);
    if (!signature.verify(signed)) {
      throw new SignatureException();
    }
  }

  public static List<Certificate> certificates(Path file) {
    List<Certificate> found = new ArrayList<>();
    try {
      for (byte[] block : blocks(file, "CERTIFICATE")) {
        found.add(
            CertificateFactory.getInstance("X.509")
                .generateCertificate(new ByteArrayInputStream(block)));
      }
    } catch (CertificateException e) {
      throw RefusedException.invalid(file + " holds a damaged certificate: " + Text.cause(e));
    }
    if (found.isEmpty()) {
      throw RefusedException.invalid(file + " holds no PEM certificate");
    }
    return found;
  }

  private static List<byte[]> blocks(Path file, String label) {
    try {
      return BLOCK
          .matcher(Files.readString(file, ISO_8859_1))
          .results()
          .filter(block -> block.group(1).equals(label))
          .map(block -> Base64.getMimeDecoder().decode(block.group(2)))
          .toList();
    } catch (IOException | IllegalArgumentException e) {
      throw RefusedException.invalid(
          "cannot read " + file + ": " + (e instanceof NoSuchFileException ? "no such file" : e));
    }
  }

  private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance("JKS"); // In memory, and quicker than PKCS #12.
    store.load(null, null);
    return store;
  }
}
