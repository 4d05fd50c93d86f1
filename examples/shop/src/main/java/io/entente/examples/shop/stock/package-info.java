/** The stock service: plain SQL under the undo log. */
@NullMarked
package io.entente.examples.shop.stock;

import org.jspecify.annotations.NullMarked;
