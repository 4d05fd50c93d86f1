/** What the client and the undo-log module know of each other. */
@NullMarked
package io.entente.sdk.internal.undo;

import org.jspecify.annotations.NullMarked;
