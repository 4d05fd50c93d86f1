/** The auto-configuration: the settings, and the beans that wire the other packages together. */
@NullMarked
package io.entente.spring.internal.config;

import org.jspecify.annotations.NullMarked;
