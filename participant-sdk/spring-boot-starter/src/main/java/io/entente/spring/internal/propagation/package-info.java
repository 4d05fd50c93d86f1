/** How the transaction follows work to other threads and through HTTP clients. */
@NullMarked
package io.entente.spring.internal.propagation;

import org.jspecify.annotations.NullMarked;
