/** Finds the beans and the methods that are handlers, and serves them. It builds on the advice. */
@NullMarked
package io.entente.spring.internal.handlers;

import org.jspecify.annotations.NullMarked;
