/** Tokens: their file, and who a request's token says that it is from. */
@NullMarked
package io.entente.coordinator.internal.api.access;

import org.jspecify.annotations.NullMarked;
