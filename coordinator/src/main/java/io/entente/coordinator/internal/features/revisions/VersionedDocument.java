package io.entente.coordinator.internal.features.revisions;

import io.entente.coordinator.internal.api.http.ApiRequest;
import io.entente.coordinator.internal.document.DocumentCodec;
import io.entente.protocol.internal.Json;
import java.util.concurrent.CompletableFuture;

/** What sets one kind of document apart from the others that are kept in versions. */
public interface VersionedDocument {
  /**
   * The subject that a request names. It refuses those who may not read it or, for a change, write
   * it.
   */
  String subject(ApiRequest request, boolean change);

  /** Version 0, which every subject starts from. */
  Json empty();

  /** The content as the journal keeps it, or a refusal that names the wrong field. */
  Json check(DocumentCodec documents, Json given);

  /**
   * Has the state machine make an edit that has been checked, and gives the result once that is
   * durable.
   */
  CompletableFuture<DocumentEdit.Result> revise(DocumentCodec documents, DocumentEdit edit);
}
