/**
 * Finds the work that would leave a transaction where no proxy can see it. It reads the
 * application's bytecode and the fields of its singletons. It creates no bean, and calls none of
 * the application's methods.
 *
 * <p>{@code MethodReader} turns bytecode into expressions, {@code Evaluator} gives those their
 * possible values, and {@code CallResolver} finds the code that a call runs. {@code EscapeSearch}
 * and {@code SelfCallSearch} follow the calls and apply the rules. {@link
 * io.entente.spring.internal.startup.EscapeCheck} is the only way in, and the only class that is
 * shared between threads.
 */
@NullMarked
package io.entente.spring.internal.startup;

import org.jspecify.annotations.NullMarked;
