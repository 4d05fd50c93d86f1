package io.entente.docs;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One program and its arguments from a shell block, without quotes, variables or redirections. */
record ShellCommand(String place, List<String> words) {
  private static final String QUOTED = "'([^']*)'|\"((?:[^\"\\\\]|\\\\.)*)\"";
  private static final String WORD = "(?:" + QUOTED + "|[^\\s'\"|&;<>()])+";
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?<skip>[ \\t]+|\\\\\\n|#.*|\\d?(?:>>|[<>]&?) *"
              + WORD
              + ")|(?<end>[\\n|&;)]|[<$]?\\()|"
              + WORD);

  /** Splits a block as a shell would. Nothing is run. */
  static List<ShellCommand> allIn(Block block) {
    List<ShellCommand> commands = new ArrayList<>();
    List<String> words = new ArrayList<>();
    String place = block.place();
    String text = block.text() + "\n";
    Matcher token = TOKEN.matcher(text);
    for (int at = 0; at < text.length(); at = token.end()) {
      if (words.isEmpty()) {
        place = block.place((int) text.substring(0, at).chars().filter(c -> c == '\n').count());
      }
      if (!token.region(at, text.length()).lookingAt()) {
        throw new IllegalArgumentException(
            place + ": cannot read " + text.substring(at).lines().findFirst().orElseThrow());
      } else if (token.group("end") != null) {
        if (!words.isEmpty()) {
          commands.add(new ShellCommand(place, List.copyOf(words)));
        }
        words.clear();
      } else if (token.group("skip") == null
          && !(words.isEmpty() && token.group().matches("(?s)\\w+=.*"))) {
        words.add(token.group().replaceAll(QUOTED, "$1$2"));
      }
    }
    return commands;
  }

  String program() {
    return words.get(0);
  }

  List<String> arguments() {
    return words.subList(1, words.size());
  }
}
