/**
 * Applications' configuration, which the coordinator keeps in versions and pushes to their
 * instances.
 */
@NullMarked
package io.entente.coordinator.internal.features.config;

import org.jspecify.annotations.NullMarked;
