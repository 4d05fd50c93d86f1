/** Coordinators, clusters, participants and API clients that tests start and drive. */
package io.entente.rigs;
