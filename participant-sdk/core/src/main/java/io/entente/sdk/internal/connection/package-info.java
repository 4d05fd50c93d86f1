/** The connection to the coordinator, and the requests on their way over it. */
@NullMarked
package io.entente.sdk.internal.connection;

import org.jspecify.annotations.NullMarked;
