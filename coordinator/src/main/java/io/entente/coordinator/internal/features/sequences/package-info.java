/** Named sequences, and the leases of Snowflake worker numbers. */
@NullMarked
package io.entente.coordinator.internal.features.sequences;

import org.jspecify.annotations.NullMarked;
