package io.entente.spring.internal.startup;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the searches have found. Each place is reported once, with the first path to it. */
final class Findings {
  private final Beans beans;
  private final Map<Place, String> found = new LinkedHashMap<>();

  private record Place(MethodCode method, int line, String problem) {}

  Findings(Beans beans) {
    this.beans = beans;
  }

  void add(CallPath path, Invocation call, String problem, String remedy) {
    MethodCode method = call.frame.method;
    if (!isMocked(call.receiver())
        && path.frames().stream().noneMatch(frame -> isMocked(frame.receiver()))) {
      String file = method.file == null ? method.owner.getName() : method.file;
      found.putIfAbsent(
          new Place(method, call.line, problem),
          "%s (%s) %s; %s"
              .formatted(
                  path.then(call.frame),
                  call.line == 0 ? file : file + ":" + call.line,
                  problem,
                  remedy));
    }
  }

  private boolean isMocked(List<Value> receivers) {
    return !receivers.isEmpty() && receivers.stream().allMatch(beans::isMock);
  }

  Optional<String> report() {
    if (found.isEmpty()) {
      return Optional.empty();
    }
    String places = found.size() == 1 ? "1 place" : found.size() + " places";
    return Optional.of(
        "work would escape its transaction in "
            + places
            + ":\n- "
            + String.join("\n- ", found.values()));
  }
}
