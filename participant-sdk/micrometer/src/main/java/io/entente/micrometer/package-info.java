/** A client's metrics, in Micrometer. */
@NullMarked
package io.entente.micrometer;

import org.jspecify.annotations.NullMarked;
