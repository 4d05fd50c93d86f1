/** What you implement to put a barrier on a store for which Entente has no module. */
@NullMarked
package io.entente.sdk.store;

import org.jspecify.annotations.NullMarked;
