/** Reads the application's classes into expressions. */
@NullMarked
package io.entente.spring.internal.startup.bytecode;

import org.jspecify.annotations.NullMarked;
