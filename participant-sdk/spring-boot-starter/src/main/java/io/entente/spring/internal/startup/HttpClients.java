package io.entente.spring.internal.startup;

import io.entente.spring.internal.startup.Value.Live;
import io.entente.spring.internal.startup.Value.Result;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.core.annotation.MergedAnnotations;

/** Recognizes HTTP requests, and tells whether their client carries the transaction. */
final class HttpClients {
  private static final String WEB = HttpClientTypes.WEB;
  private static final String REST_OPERATIONS = WEB + "client.RestOperations";
  private static final String REST_CLIENT = WEB + "client.RestClient";
  private static final Set<String> CLIENTS =
      Set.of(REST_OPERATIONS, REST_CLIENT, HttpClientTypes.WEB_CLIENT, "feign.Client");
  private static final Set<String> INTERCEPTORS =
      Set.of(
          "org.springframework.http.client.ClientHttpRequestInterceptor",
          WEB + "reactive.function.client.ExchangeFilterFunction");

  private static final Pattern READS =
      Pattern.compile("(?i)(get|head|options|download|openStream).*");
  private static final Pattern LOCAL = Pattern.compile("(?s)(file|jar|classpath):.*");
  private static final int MAX_ADAPTER_DEPTH = 8;

  /** Who can make a client carry the transaction. */
  private enum Family {
    SPRING,
    URL,
    OTHER
  }

  private final Types types;
  private final ApplicationCode code;
  private final Beans beans;
  private final Evaluator evaluator;
  private final ApiTable<Family> requests;
  private final Map<Value, Boolean> proxies = new HashMap<>();

  HttpClients(Types types, ApplicationCode code, Beans beans, Evaluator evaluator) {
    this.types = types;
    this.code = code;
    this.beans = beans;
    this.evaluator = evaluator;
    requests =
        new ApiTable<Family>(types)
            .add(
                Family.SPRING,
                "(get|head|post|patch|options)For.*|put|delete|exchange|execute",
                REST_OPERATIONS)
            .add(
                Family.SPRING,
                "get|head|post|put|patch|delete|options|method",
                REST_CLIENT,
                HttpClientTypes.WEB_CLIENT)
            .add(Family.URL, "openConnection|openStream|getContent", "java.net.URL")
            .add(Family.OTHER, "send|sendAsync", "java.net.http.HttpClient")
            .add(Family.OTHER, "newCall", "okhttp3.Call$Factory")
            .add(
                Family.OTHER,
                "execute.*|enqueue",
                "org.apache.http.client.HttpClient",
                "org.apache.http.nio.client.HttpAsyncClient",
                "org.apache.http.client.fluent.Request",
                "org.apache.hc.client5.http.classic.HttpClient",
                "org.apache.hc.client5.http.async.HttpAsyncClient",
                "org.apache.hc.client5.http.fluent.Request",
                "cn.hutool.http.HttpRequest",
                "retrofit2.Call")
            .add(Family.OTHER, "get|post|download.*", "cn.hutool.http.HttpUtil")
            .add(
                Family.OTHER,
                "get|head|post|put|delete|options|method",
                "jakarta.ws.rs.client.SyncInvoker");
  }

  boolean isRequest(Invocation call, @Nullable Value receiver) {
    return requests.find(call.method, receiver) != null;
  }

  /** Whether the request is known to change nothing. */
  boolean onlyReads(Invocation call) {
    if (code.contains(call.method.owner())) {
      return false;
    }
    return READS.matcher(call.method.name()).matches()
        || call.sourceOperands().stream()
            .anyMatch(
                each -> each instanceof Expression.FieldRead field && field.name().equals("GET"));
  }

  /** Whether the call is a request, and there is evidence that its client drops the transaction. */
  boolean escapes(Invocation call, @Nullable Value receiver) {
    Family family = requests.find(call.method, receiver);
    if (family == Family.OTHER) {
      return !(receiver instanceof Live live && beans.carries(live.object()));
    } else if (receiver == null) {
      return false;
    } else if (family == Family.URL) {
      return isRemote(receiver, call.frame);
    } else if (family == Family.SPRING) {
      return isBuiltByHand(receiver);
    } else if (!code.contains(call.method.owner())) {
      return false;
    }
    return receiver instanceof Live live
        ? proxies.computeIfAbsent(live, each -> hasClientBuiltByHand(live))
        : receiver instanceof Result result
            && HttpClientTypes.isPartOfClient(result.call().method)
            && isBuiltByHand(result);
  }

  /** A URL may also name a file or a resource. */
  private boolean isRemote(Value url, Frame frame) {
    if (url instanceof Live live) {
      return live.object() instanceof URL known && known.getProtocol().startsWith("http");
    }
    boolean parsed = false;
    for (Value origin : evaluator.withOrigins(List.of(url))) {
      if (origin instanceof Result result) {
        MethodRef method = result.call().method;
        if (method.name().startsWith("getResource")
            || method.name().equalsIgnoreCase("toURI")
            || result.call().sourceOperands().stream()
                .anyMatch(
                    each ->
                        each instanceof Expression.Text text
                            && LOCAL.matcher(text.text()).matches())) {
          return false;
        }
        parsed |= method.is("java.net.URL", "<init>") || method.is("java.net.URI", "toURL");
      }
    }
    return parsed
        || frame.method.calls.stream()
            .anyMatch(call -> types.isA(call.method().owner(), "java.net.HttpURLConnection"));
  }

  private boolean isBuiltByHand(Value client) {
    return isBuiltByHand(client, new HashSet<>());
  }

  /** Follows a chain of builder calls back to its start. */
  private boolean isBuiltByHand(Value client, Set<Value> seen) {
    if (client instanceof Live live) {
      return types.isAny(live, CLIENTS) && !beans.carries(live.object());
    } else if (client instanceof Value.Instance instance) {
      return !instance.proxied();
    }
    if (!(client instanceof Result result) || !seen.add(client)) {
      return false;
    }
    Invocation call = result.call();
    if (!(HttpClientTypes.isPartOfClient(call.method) || result.isNew())
        || evaluator.mentions(call.frame, this::mayBeEntentes)) {
      return false;
    }
    List<Value> sources = new ArrayList<>();
    for (List<Value> argument : call.arguments()) {
      argument.stream().filter(this::suppliesClient).forEach(sources::add);
    }
    if (sources.isEmpty()) {
      sources.addAll(call.receiver());
    }
    return sources.isEmpty()
        ? result.isNew() || HttpClientTypes.isClientType(call.method.owner())
        : sources.stream().anyMatch(source -> isBuiltByHand(source, seen));
  }

  /** An argument that decides how requests are sent, whatever the builder that it is given to. */
  private boolean suppliesClient(Value argument) {
    return types.isAny(argument, CLIENTS)
        || types.supertypes(argument).contains(WEB + "service.invoker.HttpExchangeAdapter");
  }

  private boolean mayBeEntentes(Value value) {
    if (value instanceof Live live) {
      return value.typeName().startsWith("io.entente.spring.internal.")
          && types.isAny(live, INTERCEPTORS);
    }
    return value instanceof Value.Unknown && INTERCEPTORS.contains(value.typeName());
  }

  /** Looks inside the proxy of a Feign client or an HTTP interface for the client that it uses. */
  private boolean hasClientBuiltByHand(Live live) {
    Object proxy = live.object();
    if (!Proxy.isProxyClass(proxy.getClass()) || isOpenFeignBean(live)) {
      return false;
    }
    List<Object> level = new ArrayList<>(List.of(Proxy.getInvocationHandler(proxy)));
    if (proxy instanceof Advised advised) {
      Arrays.stream(advised.getAdvisors()).forEach(advisor -> level.add(advisor.getAdvice()));
      Object target = Beans.unwrap(proxy);
      if (Proxy.isProxyClass(target.getClass()) && !(target instanceof Advised)) {
        level.add(Proxy.getInvocationHandler(target));
      }
    }
    level.removeIf(each -> !isAdapter(each));
    for (int depth = 0; depth < MAX_ADAPTER_DEPTH; depth++) {
      List<Object> inner = new ArrayList<>();
      for (Object each : level) {
        if (types.isAny(new Live(each), CLIENTS)) {
          return !beans.carries(each);
        }
        inner.addAll(isAdapter(each) ? Containers.fields(each) : Containers.elements(each));
      }
      level.clear();
      level.addAll(inner.stream().map(Live::new).distinct().map(Live::object).toList());
    }
    return false;
  }

  private static boolean isAdapter(Object value) {
    return HttpClientTypes.ADAPTERS.stream().anyMatch(value.getClass().getName()::startsWith);
  }

  private boolean isOpenFeignBean(Live proxy) {
    return Arrays.stream(proxy.object().getClass().getInterfaces())
        .anyMatch(
            type ->
                MergedAnnotations.from(type)
                        .isPresent("org.springframework.cloud.openfeign.FeignClient")
                    && !beans.ofType(type).isEmpty());
  }
}
