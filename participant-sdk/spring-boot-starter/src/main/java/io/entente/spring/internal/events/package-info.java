/** Makes the code that waits for a local commit wait for the global outcome. */
@NullMarked
package io.entente.spring.internal.events;

import org.jspecify.annotations.NullMarked;
