/** The program of the guide to outside providers. */
@NullMarked
package io.entente.examples.manual.provider;

import org.jspecify.annotations.NullMarked;
