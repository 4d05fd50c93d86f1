package io.entente.spring.internal.config;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.jdbc.JdbcBarrier;
import io.entente.jdbc.JdbcIdempotence;
import io.entente.sdk.Barrier;
import io.entente.sdk.Entente;
import io.entente.sdk.UndoLog;
import io.entente.sdk.idempotence.IdempotenceStore;
import io.entente.sdk.internal.Mappers;
import io.entente.spring.internal.advice.SetUpException;
import io.entente.undo.JdbcUndoLog;
import javax.sql.DataSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.ApplicationContext;

/** The properties, with what the application's context adds to them. */
record Settings(EntenteProperties given, String application, ObjectMapper mapper) {
  static Settings of(EntenteProperties given, ApplicationContext context) {
    String application =
        given.application() == null
            ? context.getEnvironment().getProperty("spring.application.name")
            : given.application();
    if (application == null) {
      throw new SetUpException(
          "the service has no name; set spring.application.name or entente.application");
    }
    return new Settings(
        given,
        application,
        given.mapper() == null
            ? Mappers.standard()
            : context.getBean(given.mapper(), ObjectMapper.class));
  }

  Entente connect(String address, ObjectProvider<SslBundles> bundles) {
    Entente.Builder builder =
        Entente.builder(address, application)
            .mapper(mapper)
            .concurrency(given.concurrency())
            .patience(given.patience())
            .phaseTwoWait(given.phaseTwoWait())
            .closeTimeout(given.closeTimeout());
    if (given.token() != null && !given.token().isBlank() && !given.embedded()) {
      builder.token(given.token());
    }
    if (given.sslBundle() != null && !given.embedded()) {
      builder.tls(bundles.getObject().getBundle(given.sslBundle()).createSslContext());
    }
    return builder.connect();
  }

  Barrier barrier(DataSource source) {
    return given.createTables() ? JdbcBarrier.of(source) : JdbcBarrier.onExistingTables(source);
  }

  IdempotenceStore idempotenceStore(DataSource source) {
    return given.createTables()
        ? JdbcIdempotence.of(source)
        : JdbcIdempotence.onExistingTable(source);
  }

  UndoLog undoLog(DataSource source) {
    EntenteProperties.Undo undo = given.undo();
    JdbcUndoLog.Builder builder =
        JdbcUndoLog.builder(source)
            .lockWait(undo.lockWait())
            .trusting(undo.trusting().toArray(String[]::new))
            .ignoring(undo.ignoring().toArray(String[]::new));
    return (given.createTables() ? builder : builder.onExistingTables()).build();
  }
}
