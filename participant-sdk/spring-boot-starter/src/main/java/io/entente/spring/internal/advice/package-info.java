/** What runs around annotated methods, and what refuses a method that cannot have it. */
@NullMarked
package io.entente.spring.internal.advice;

import org.jspecify.annotations.NullMarked;
