package io.entente.spring.internal.config;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.jdbc.JdbcBarrier;
import io.entente.jdbc.JdbcIdempotence;
import io.entente.protocol.internal.Text;
import io.entente.sdk.Barrier;
import io.entente.sdk.Entente;
import io.entente.sdk.EntenteBuilder;
import io.entente.sdk.UndoLog;
import io.entente.sdk.idempotence.IdempotenceStore;
import io.entente.sdk.internal.DefaultMapper;
import io.entente.spring.internal.advice.SetUpException;
import io.entente.undo.JdbcUndoLog;
import javax.sql.DataSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.ApplicationContext;

/** The properties, with what the application's context adds to them. */
record ResolvedSettings(
    EntenteProperties given, ConnectionSettings connection, ObjectMapper mapper) {
  static ResolvedSettings of(EntenteProperties given, ApplicationContext context) {
    return new ResolvedSettings(
        given,
        ConnectionSettings.of(given, context.getEnvironment()),
        given.mapper() == null
            ? DefaultMapper.standard()
            : context.getBean(given.mapper(), ObjectMapper.class));
  }

  String application() {
    return connection.application();
  }

  Entente connect(String address, ObjectProvider<SslBundles> bundles) {
    EntenteBuilder builder =
        connection
            .builder(address, name -> bundles.getObject().getBundle(name))
            .mapper(mapper)
            .concurrency(given.concurrency())
            .patience(given.patience())
            .phaseTwoWait(given.phaseTwoWait())
            .closeTimeout(given.closeTimeout());
    if (given.version() != null && !given.version().isBlank()) {
      builder.version(given.version());
    }
    if (given.instance() != null && !given.instance().isBlank()) {
      builder.instance(given.instance());
    }
    return builder.connect();
  }

  Barrier barrier(DataSource source) {
    return given.createTables()
        ? JdbcBarrier.of(source, given.acceptDataLoss())
        : JdbcBarrier.onExistingTables(source, given.acceptDataLoss());
  }

  IdempotenceStore idempotenceStore(DataSource source) {
    return given.createTables()
        ? JdbcIdempotence.of(source, given.acceptDataLoss())
        : JdbcIdempotence.onExistingTables(source, given.acceptDataLoss());
  }

  UndoLog undoLog(DataSource source) {
    JdbcUndoLog.Builder builder =
        undoOptions(given.undo(), source).accepting(given.acceptDataLoss());
    return (given.createTables() ? builder : builder.onExistingTables()).build();
  }

  static JdbcUndoLog.Builder undoOptions(EntenteProperties.Undo undo, DataSource source) {
    JdbcUndoLog.Builder builder =
        JdbcUndoLog.builder(source)
            .lockWait(undo.lockWait())
            .trusting(undo.trusting().toArray(String[]::new))
            .ignoring(undo.ignoring().toArray(String[]::new));
    for (String name : undo.versioning()) {
      int dot = name.lastIndexOf('.');
      if (dot < 1 || dot == name.length() - 1) {
        throw new SetUpException(
            "entente.undo.versioning has " + Text.quote(name) + "; write each as table.column");
      }
      builder.versioning(name.substring(0, dot), name.substring(dot + 1));
    }
    return undo.assumeNoTriggers() ? builder.assumingNoTriggers() : builder;
  }
}
