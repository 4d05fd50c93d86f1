/** The server's certificates and keys, which follow their files. It touches no other package. */
@NullMarked
package io.entente.coordinator.internal.tls;

import org.jspecify.annotations.NullMarked;
