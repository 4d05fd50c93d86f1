/** The program of the guide to repeated requests. */
@NullMarked
package io.entente.examples.manual.idempotence;

import org.jspecify.annotations.NullMarked;
