/** The entry point, and the commands that start a server or prepare its directory. */
@NullMarked
package io.entente.coordinator.internal.server.launch;

import org.jspecify.annotations.NullMarked;
