/** The machinery of the contracts, and the contract that only Entente's own stores follow. */
package io.entente.storetest.internal;
