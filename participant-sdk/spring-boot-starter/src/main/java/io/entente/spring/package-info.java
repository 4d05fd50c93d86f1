/** What a Spring Boot application writes against: the annotations, and a few beans. */
@NullMarked
package io.entente.spring;

import org.jspecify.annotations.NullMarked;
