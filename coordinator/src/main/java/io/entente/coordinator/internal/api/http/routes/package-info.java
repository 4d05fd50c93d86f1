/**
 * The routes of transactions, of the journal, of the cluster and of the node itself. They
 * translate, and hold no rules.
 */
@NullMarked
package io.entente.coordinator.internal.api.http.routes;

import org.jspecify.annotations.NullMarked;
