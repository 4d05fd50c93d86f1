package io.entente.sharding.internal.query;

import java.util.Locale;

/** The types of PostgreSQL and H2, by what it takes to compare their values in Java. */
enum ColumnKind {
  WHOLE,
  /** Dates, timestamps and truth values, which Java compares rightly as they come. */
  PLAIN,
  DECIMAL,
  FLOAT,
  UUID,
  TEXT,
  /** Text whose spaces at the end do not count. */
  PADDED,
  /** An enum, whose labels tell equality and not order. */
  LABEL,
  /** Java cannot even tell which values are equal. */
  OPAQUE;

  /** PostgreSQL's enums have names of their own, which only {@link ColumnCatalog} knows. */
  static ColumnKind of(String type, int decimals) {
    return switch (type.toLowerCase(Locale.ROOT).replaceFirst("\\(.*", "")) {
      case "int2", "int4", "int8", "smallserial", "serial", "bigserial", "oid" -> WHOLE;
      case "tinyint", "smallint", "integer", "bigint" -> WHOLE;
      case "bool", "boolean", "date", "timestamp", "timestamptz" -> PLAIN;
      case "timestamp with time zone" -> PLAIN;
      // A java.sql.Time ends at milliseconds.
      case "time" -> decimals <= 3 ? PLAIN : OPAQUE;
      case "numeric", "decimal" -> DECIMAL;
      case "float4", "float8", "real", "double precision", "decfloat", "money" -> FLOAT;
      case "uuid" -> UUID;
      case "text", "varchar", "character varying" -> TEXT;
      case "bpchar", "character" -> PADDED;
      case "enum" -> LABEL;
      default -> OPAQUE;
    };
  }

  boolean isText() {
    return this == TEXT || this == PADDED;
  }
}
