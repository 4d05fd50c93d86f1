/** Finds what an operator should know of, and tells a webhook. It steers nothing. */
@NullMarked
package io.entente.coordinator.internal.features.alerts;

import org.jspecify.annotations.NullMarked;
