/** The program of the guide to messages. */
@NullMarked
package io.entente.examples.manual.messages;

import org.jspecify.annotations.NullMarked;
