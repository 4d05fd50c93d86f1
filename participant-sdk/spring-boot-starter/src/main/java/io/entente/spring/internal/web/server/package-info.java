/** The filters by which a request joins a transaction, or runs once for its key. */
@NullMarked
package io.entente.spring.internal.web.server;

import org.jspecify.annotations.NullMarked;
