/** DTM's HTTP protocol, as an adapter over ordinary plans. */
@NullMarked
package io.entente.coordinator.internal.features.dtm;

import org.jspecify.annotations.NullMarked;
