package io.entente.docs;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Gives each block to the check for its language. A problem starts with its page and line. */
final class BlockChecks {
  private interface Check {
    void run(Block block) throws Exception;
  }

  private BlockChecks() {}

  /** The problems of blocks that share a language. Files go into the scratch folder. */
  static List<String> problems(String language, List<Block> blocks, Path scratch) throws Exception {
    return switch (language) {
      case "text", "text output", "mermaid" -> List.of();
      case "excerpt" -> each(blocks, Excerpts::check);
      case "java" -> new JavaBlocks(JavaSource::skeletonOf, scratch).problems(blocks);
      case "sh" -> new ShellBlocks().problems(blocks);
      case "json", "yaml" -> each(blocks, new DocumentBlocks(scratch)::check);
      case "properties" -> each(blocks, PropertiesBlocks::check);
      case "sql" -> each(blocks, SqlBlocks::check);
      case "xml" -> each(blocks, MavenBlocks::check);
      default ->
          blocks.stream()
              .map(block -> block.place() + ": no check for the language \"" + language + '"')
              .toList();
    };
  }

  private static List<String> each(List<Block> blocks, Check check) {
    List<String> problems = new ArrayList<>();
    for (Block block : blocks) {
      try {
        check.run(block);
      } catch (Exception | AssertionError e) {
        problems.add(block.place() + ": " + e + (e.getCause() == null ? "" : ": " + e.getCause()));
      }
    }
    return problems;
  }
}
