/** The payment service: a TCC branch, whose Confirm sends a message. */
@NullMarked
package io.entente.examples.shop.payment;

import org.jspecify.annotations.NullMarked;
