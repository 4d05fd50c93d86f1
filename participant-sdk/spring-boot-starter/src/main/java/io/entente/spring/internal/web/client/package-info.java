/**
 * Has HTTP clients carry the transaction to the application's own services, and keep it from
 * outsiders.
 */
@NullMarked
package io.entente.spring.internal.web.client;

import org.jspecify.annotations.NullMarked;
