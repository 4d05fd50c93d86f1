/** Runs the job on three workers, kills one, and audits the accounts. */
@NullMarked
package io.entente.examples.batch.demo;

import org.jspecify.annotations.NullMarked;
