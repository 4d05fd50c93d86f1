/**
 * The xid on its way out through HTTP clients and in through servlet requests, and the
 * Idempotency-Key header.
 */
@NullMarked
package io.entente.spring.internal.web;

import org.jspecify.annotations.NullMarked;
