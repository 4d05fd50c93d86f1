/** A new version of a bank gets a share of live traffic, fails, and loses it again. */
@NullMarked
package io.entente.examples.canary.demo;

import org.jspecify.annotations.NullMarked;
