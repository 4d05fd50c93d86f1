/**
 * The tests that every store must pass. A store's module extends them with a fixture of its own.
 */
package io.entente.storetest;
