package io.entente.sdk;

import io.entente.sdk.internal.client.BodyScope;

/**
 * What a thread's SQL belongs to: a transaction, or work that respects the locks. It is for
 * libraries that move context between threads, through {@link Entente#currentContext}.
 */
public final class TransactionContext {
  final BodyScope scope;

  TransactionContext(BodyScope scope) {
    this.scope = scope;
  }
}
