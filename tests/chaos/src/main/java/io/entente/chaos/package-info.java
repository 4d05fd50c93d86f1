/** The bank under load, while its processes are killed and frozen and its connections are cut. */
@NullMarked
package io.entente.chaos;

import org.jspecify.annotations.NullMarked;
