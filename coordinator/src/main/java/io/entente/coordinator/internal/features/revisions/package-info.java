/** Documents that operators keep in versions. The rules and the configuration share it. */
@NullMarked
package io.entente.coordinator.internal.features.revisions;

import org.jspecify.annotations.NullMarked;
