/** The connections on which the server calls participants and forwards requests to the leader. */
@NullMarked
package io.entente.coordinator.internal.httpclient;

import org.jspecify.annotations.NullMarked;
