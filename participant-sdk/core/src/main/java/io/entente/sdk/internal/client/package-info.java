/**
 * The calling side: it sends plans, runs the bodies of open transactions, and follows both to their
 * outcomes.
 */
@NullMarked
package io.entente.sdk.internal.client;

import org.jspecify.annotations.NullMarked;
