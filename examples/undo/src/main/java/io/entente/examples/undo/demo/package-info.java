@NullMarked
package io.entente.examples.undo.demo;

import org.jspecify.annotations.NullMarked;
