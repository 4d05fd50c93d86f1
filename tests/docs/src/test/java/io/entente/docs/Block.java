package io.entente.docs;

/**
 * A block of code on a page.
 *
 * @param page the page's path from the root of the checkout
 * @param line the page's line that has the first line of the text
 */
record Block(String page, int line, String language, String text) {
  String place() {
    return place(0);
  }

  String place(int linesDown) {
    return page + ":" + (line + linesDown);
  }
}
