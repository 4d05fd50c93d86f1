package io.entente.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Declares that a method's work is no part of its caller's global transaction, and stays if that
 * rolls back. On a class, it stands for each method.
 *
 * <p>A bean's method that is called from another bean runs with the transaction suspended, as under
 * propagation {@code NOT_SUPPORTED}. Any method or class that has it may use HTTP clients and
 * threads that do not carry the transaction: the start-up check accepts those. A call that passes
 * no proxy suspends nothing, so the check refuses it if the method has SQL or another kind of work
 * that would still be part of the transaction.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface OutsideTransaction {}
