/** End-of-day interest as a job's tasks. */
@NullMarked
package io.entente.examples.batch;

import org.jspecify.annotations.NullMarked;
