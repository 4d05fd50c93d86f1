/** Databases, Redis, captured logs and stored fixtures, for the tests of any module. */
package io.entente.support;
