package io.entente.examples.shop.order;

/** What a customer asks for. */
record Order(String id, String customer, String item, int count) {}
