/**
 * The cache's annotations. The cache's module is optional, so only the interceptors may name its
 * classes, and they are loaded only where an annotation is found.
 */
@NullMarked
package io.entente.spring.internal.cache;

import org.jspecify.annotations.NullMarked;
