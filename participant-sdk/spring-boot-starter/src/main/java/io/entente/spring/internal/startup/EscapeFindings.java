package io.entente.spring.internal.startup;

import io.entente.spring.internal.startup.bytecode.MethodCode;
import io.entente.spring.internal.startup.flow.AbstractValue;
import io.entente.spring.internal.startup.flow.CallPath;
import io.entente.spring.internal.startup.flow.CallSite;
import io.entente.spring.internal.startup.flow.LiveBeans;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What the searches have found. A place is reported once for each object and each lambda that it is
 * used with, since each may need its own remedy, and with the first path that brings those there.
 */
final class EscapeFindings {
  private final LiveBeans beans;
  private final Map<Place, String> found = new LinkedHashMap<>();

  private record Place(MethodCode method, int line, String problem, List<Object> operands) {}

  EscapeFindings(LiveBeans beans) {
    this.beans = beans;
  }

  void add(CallPath path, CallSite call, String problem, String remedy) {
    MethodCode method = call.frame.method;
    if (!isMocked(call.receiver())
        && path.frames().stream().noneMatch(frame -> isMocked(frame.receiver()))) {
      String file = method.file == null ? method.owner.getName() : method.file;
      found.putIfAbsent(
          new Place(method, call.line, problem, knownOperands(call)),
          "%s (%s) %s; %s"
              .formatted(
                  path.then(call.frame),
                  call.line == 0 ? file : file + ":" + call.line,
                  problem,
                  remedy));
    }
  }

  private static List<Object> knownOperands(CallSite call) {
    List<Object> known = new ArrayList<>();
    call.receiver().stream().filter(AbstractValue.Live.class::isInstance).forEach(known::add);
    for (AbstractValue operand : call.operands()) {
      if (operand instanceof AbstractValue.Closure closure) {
        known.add(closure.lambda().body());
      }
    }
    return known;
  }

  private boolean isMocked(List<AbstractValue> receivers) {
    return !receivers.isEmpty() && receivers.stream().allMatch(beans::isMock);
  }

  Optional<String> report() {
    if (found.isEmpty()) {
      return Optional.empty();
    }
    List<String> entries = found.values().stream().distinct().toList();
    String places = entries.size() == 1 ? "1 place" : entries.size() + " places";
    return Optional.of(
        "work would escape its transaction in " + places + ":\n- " + String.join("\n- ", entries));
  }
}
