/** The log as people and the HTTP API see it. Everything here only reads. */
@NullMarked
package io.entente.coordinator.internal.api.query;

import org.jspecify.annotations.NullMarked;
