package io.entente.coordinator.internal.api.http.routes;

import io.entente.coordinator.internal.api.http.HttpReply;
import io.entente.coordinator.internal.api.http.Problem;
import io.entente.coordinator.internal.api.http.Route;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Serves the console's files from the jar. They hold no data, and so need no token. */
public final class ConsoleRoutes {
  /** A folder's name has no dot, so no path can lead out of the console's resources. */
  private static final Pattern FILE =
      Pattern.compile("(?:[a-z0-9-]+/){0,3}[a-z0-9-]+\\.(html|js|css|svg)");

  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html; charset=utf-8",
          "js", "text/javascript; charset=utf-8",
          "css", "text/css; charset=utf-8",
          "svg", "image/svg+xml");

  /** With Trusted Types and no policy, the browser refuses to read any string as markup. */
  private static final Map<String, String> HEADERS =
      Map.of(
          "content-security-policy",
          "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
              + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
              + " require-trusted-types-for 'script'; trusted-types 'none'",
          "referrer-policy",
          "same-origin");

  private final Executor workers;

  public ConsoleRoutes(Executor workers) {
    this.workers = workers;
  }

  public List<Route> routes() {
    return List.of(
        Route.get("/", request -> serve("index.html")).takingAnyQuery(),
        filesAt("/console/{file}"),
        filesAt("/console/{folder}/{file}"),
        filesAt("/console/{folder}/{folder}/{file}"),
        filesAt("/console/{folder}/{folder}/{folder}/{file}"));
  }

  private Route filesAt(String template) {
    return Route.get(template, request -> serve(String.join("/", request.variables())))
        .takingAnyQuery();
  }

  private CompletableFuture<HttpReply> serve(String name) {
    return CompletableFuture.supplyAsync(() -> read(name), workers);
  }

  private static HttpReply read(String name) {
    Matcher file = FILE.matcher(name);
    try (InputStream in =
        file.matches() ? ConsoleRoutes.class.getResourceAsStream("console/" + name) : null) {
      if (in == null) {
        throw new Problem.Raised(404, "no-route", "the console has no such file");
      }
      return new HttpReply.Whole(
          200, TYPES.getOrDefault(file.group(1), ""), ByteBuffer.wrap(in.readAllBytes()), HEADERS);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
