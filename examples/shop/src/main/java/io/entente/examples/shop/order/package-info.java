/** The order service, which begins each transaction. */
@NullMarked
package io.entente.examples.shop.order;

import org.jspecify.annotations.NullMarked;
