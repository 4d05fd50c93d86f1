/**
 * The connections on which the server calls participants and forwards requests to the leader.
 * docs/internals/architecture.md says why they use Apache's client.
 */
@NullMarked
package io.entente.coordinator.internal.httpclient;

import org.jspecify.annotations.NullMarked;
