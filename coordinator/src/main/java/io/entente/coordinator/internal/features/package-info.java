/**
 * How a feature joins the coordinator. Each folder below is one feature, and nothing outside them
 * names one but the server's list.
 */
@NullMarked
package io.entente.coordinator.internal.features;

import org.jspecify.annotations.NullMarked;
