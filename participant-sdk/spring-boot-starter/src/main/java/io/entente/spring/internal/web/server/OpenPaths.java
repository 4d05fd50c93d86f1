package io.entente.spring.internal.web.server;

import io.entente.protocol.internal.Text;
import io.entente.spring.internal.advice.SetUpException;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import org.springframework.http.server.PathContainer;
import org.springframework.http.server.RequestPath;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import org.springframework.web.util.pattern.PatternParseException;

/** The paths that a setting has opened, matched as Spring MVC matches its own. */
public final class OpenPaths {
  private final List<PathPattern> patterns;

  public OpenPaths(String setting, List<String> given) {
    patterns = given.stream().map(text -> parse(setting, text.strip())).toList();
  }

  private static PathPattern parse(String setting, String text) {
    try {
      PathPatternParser parser = PathPatternParser.defaultInstance;
      return parser.parse(parser.initFullPathPattern(text));
    } catch (PatternParseException e) {
      throw new SetUpException(
          setting + " has " + Text.quote(text) + ", which is no path pattern: " + e.getMessage());
    }
  }

  boolean isEmpty() {
    return patterns.isEmpty();
  }

  boolean cover(HttpServletRequest request) {
    PathContainer path =
        RequestPath.parse(request.getRequestURI(), request.getContextPath())
            .pathWithinApplication();
    // Under spring.mvc.servlet.path, a pattern may be written with that prefix or without.
    String servlet = request.getServletPath();
    PathContainer within =
        request.getPathInfo() != null && path.value().startsWith(servlet + "/")
            ? PathContainer.parsePath(path.value().substring(servlet.length()))
            : path;
    return cover(path) || cover(within);
  }

  boolean cover(PathContainer path) {
    return patterns.stream().anyMatch(pattern -> pattern.matches(path));
  }
}
