package io.entente.docs;

/**
 * A block of code on a page.
 *
 * @param page the page's path from the root of the checkout
 * @param line the page's line that has the first line of the text
 * @param info what follows the opening fence: a language, and perhaps a word on the block's role
 */
record Block(String page, int line, String info, String text) {
  private static final String EXCERPT = "java from=";

  /** The name of the check for this block. */
  String language() {
    return info.startsWith(EXCERPT) ? "excerpt" : info;
  }

  /** The name of the file that an excerpt is from. */
  String source() {
    return info.substring(EXCERPT.length());
  }

  /** Whether it shows what the shell block before it prints. */
  boolean isOutput() {
    return info.equals("text output");
  }

  String place() {
    return place(0);
  }

  String place(int linesDown) {
    return page + ":" + (line + linesDown);
  }
}
