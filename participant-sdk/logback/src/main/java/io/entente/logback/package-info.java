/** Sends the lines that Logback gets inside a transaction to the coordinator. */
@NullMarked
package io.entente.logback;

import org.jspecify.annotations.NullMarked;
