package io.entente.sdk;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.Names;
import io.entente.protocol.internal.Pem;
import io.entente.sdk.internal.client.Checks;
import io.entente.sdk.internal.client.PlanOptions;
import io.entente.sdk.internal.connection.CoordinatorAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** The options of a client, from {@link Entente#builder}. */
public final class EntenteBuilder {
  final List<CoordinatorAddress> addresses;
  final String application;
  @Nullable ObjectMapper mapper;
  @Nullable Executor executor;
  @Nullable String token;
  @Nullable String instance;
  @Nullable String version;
  @Nullable Path configFolder;
  @Nullable SSLContext tls;
  int concurrency = 16;
  Duration patience = Duration.ofSeconds(30);
  Duration phaseTwoWait = Duration.ofSeconds(5);
  Duration closeTimeout = Duration.ofSeconds(30);
  Duration purgeInterval = Duration.ofHours(1);

  EntenteBuilder(String address, String application) {
    addresses = Checks.checked(() -> CoordinatorAddress.parseAll(address));
    this.application = Checks.checkName("application", application);
  }

  /** Names this process, such as by its pod, for rules that outlast it. Default: a random name. */
  public EntenteBuilder instance(String name) {
    instance = Checks.checkName("instance", name);
    return this;
  }

  /** States the application's version, for canary releases. */
  public EntenteBuilder version(String version) {
    this.version = Checks.checked(() -> Names.checkVersion(version));
    return this;
  }

  /**
   * Saves each {@link Config} in this folder, so that it can start while the coordinator is away.
   */
  public EntenteBuilder configFolder(Path folder) {
    configFolder = requireNonNull(folder, "folder");
    return this;
  }

  /** Shows this token, from {@code entente token create}, to a coordinator that asks for one. */
  public EntenteBuilder token(String token) {
    this.token = token.strip();
    return this;
  }

  /**
   * Connects with TLS. The coordinator's certificate must be for the host in the address. {@link
   * SSLContext#getDefault} trusts what the JVM does.
   */
  public EntenteBuilder tls(SSLContext context) {
    tls = requireNonNull(context, "context");
    return this;
  }

  /** Connects with TLS, and trusts the certificates in this PEM file. */
  public EntenteBuilder tls(Path authorities) {
    return pem(requireNonNull(authorities), null, null);
  }

  /** Like {@link #tls(Path)}, and shows a client certificate. Its key is in PKCS #8. */
  public EntenteBuilder tls(Path authorities, Path certificate, Path key) {
    return pem(requireNonNull(authorities), requireNonNull(certificate), requireNonNull(key));
  }

  private EntenteBuilder pem(Path authorities, @Nullable Path certificate, @Nullable Path key) {
    return tls(Checks.checked(() -> Pem.context(authorities, certificate, key)));
  }

  /** Writes and reads inputs and results with this JSON mapper. */
  public EntenteBuilder mapper(ObjectMapper mapper) {
    this.mapper = requireNonNull(mapper, "mapper");
    return this;
  }

  /**
   * Runs handlers on this executor, which stays the user's to shut down. For phase two to keep its
   * room, it needs more threads than {@link #concurrency} times the resources served.
   */
  public EntenteBuilder executor(Executor executor) {
    this.executor = requireNonNull(executor, "executor");
    return this;
  }

  /** How many Tries of each resource run at once, and as many of phase two. Default: 16. */
  public EntenteBuilder concurrency(int concurrency) {
    if (concurrency < 1 || concurrency > 1024) {
      throw new EntenteException(ErrorCode.INVALID, "concurrency must be between 1 and 1024", null);
    }
    this.concurrency = concurrency;
    return this;
  }

  /** How long to go on without a coordinator before saying "not known". Default: 30 seconds. */
  public EntenteBuilder patience(Duration patience) {
    this.patience = PlanOptions.positive("patience", patience);
    return this;
  }

  /** How long after the decision a caller waits for phase two. Default: 5 seconds. */
  public EntenteBuilder phaseTwoWait(Duration wait) {
    this.phaseTwoWait = PlanOptions.positive("phaseTwoWait", wait);
    return this;
  }

  /** How long {@link Entente#close} waits for work in progress. Default: 30 seconds. */
  public EntenteBuilder closeTimeout(Duration timeout) {
    this.closeTimeout = PlanOptions.positive("closeTimeout", timeout);
    return this;
  }

  /** How often old barrier rows are purged. Default: 1 hour. */
  public EntenteBuilder purgeInterval(Duration interval) {
    this.purgeInterval = PlanOptions.positive("purgeInterval", interval);
    return this;
  }

  /** Makes the client, without waiting for the connection. */
  public Entente connect() {
    return new Entente(this);
  }
}
