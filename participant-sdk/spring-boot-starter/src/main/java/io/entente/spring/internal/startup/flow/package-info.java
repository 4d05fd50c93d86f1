/** Works out which objects an expression may give, and which code a call may run. */
@NullMarked
package io.entente.spring.internal.startup.flow;

import org.jspecify.annotations.NullMarked;
