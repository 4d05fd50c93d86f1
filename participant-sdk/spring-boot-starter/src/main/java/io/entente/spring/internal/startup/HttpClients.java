package io.entente.spring.internal.startup;

import io.entente.spring.internal.startup.bytecode.ApplicationCode;
import io.entente.spring.internal.startup.bytecode.Expression;
import io.entente.spring.internal.startup.bytecode.MethodRef;
import io.entente.spring.internal.startup.flow.AbstractValue;
import io.entente.spring.internal.startup.flow.AbstractValue.Live;
import io.entente.spring.internal.startup.flow.AbstractValue.Result;
import io.entente.spring.internal.startup.flow.ApiTable;
import io.entente.spring.internal.startup.flow.CallFrame;
import io.entente.spring.internal.startup.flow.CallSite;
import io.entente.spring.internal.startup.flow.Evaluator;
import io.entente.spring.internal.startup.flow.HttpClientTypes;
import io.entente.spring.internal.startup.flow.LiveBeans;
import io.entente.spring.internal.startup.flow.LiveObjects;
import io.entente.spring.internal.startup.flow.TypeLookup;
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

  private final TypeLookup types;
  private final ApplicationCode code;
  private final LiveBeans beans;
  private final Evaluator evaluator;
  private final ApiTable<Family> requests;
  private final Map<AbstractValue, Boolean> proxies = new HashMap<>();

  HttpClients(TypeLookup types, ApplicationCode code, LiveBeans beans, Evaluator evaluator) {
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

  boolean isRequest(CallSite call, @Nullable AbstractValue receiver) {
    return requests.find(call.method, receiver) != null;
  }

  /** Whether the request is known to change nothing. */
  boolean onlyReads(CallSite call) {
    if (code.contains(call.method.owner())) {
      return false;
    }
    return READS.matcher(call.method.name()).matches()
        || call.sourceOperands().stream()
            .anyMatch(
                each -> each instanceof Expression.FieldRead field && field.name().equals("GET"));
  }

  /** Whether the call is a request, and there is evidence that its client drops the transaction. */
  boolean escapes(CallSite call, @Nullable AbstractValue receiver) {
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
  private boolean isRemote(AbstractValue url, CallFrame frame) {
    if (url instanceof Live live) {
      return live.object() instanceof URL known && known.getProtocol().startsWith("http");
    }
    boolean parsed = false;
    for (AbstractValue origin : evaluator.withOrigins(List.of(url))) {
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

  private boolean isBuiltByHand(AbstractValue client) {
    return isBuiltByHand(client, new HashSet<>());
  }

  /** Follows a chain of builder calls back to its start. */
  private boolean isBuiltByHand(AbstractValue client, Set<AbstractValue> seen) {
    if (client instanceof Live live) {
      return types.isAny(live, CLIENTS) && !beans.carries(live.object());
    } else if (client instanceof AbstractValue.Instance instance) {
      return !instance.proxied();
    }
    if (!(client instanceof Result result) || !seen.add(client)) {
      return false;
    }
    CallSite call = result.call();
    if (!(HttpClientTypes.isPartOfClient(call.method) || result.isNew())
        || evaluator.mentions(call.frame, this::mayBeEntentes)) {
      return false;
    }
    List<AbstractValue> sources = new ArrayList<>();
    for (List<AbstractValue> argument : call.arguments()) {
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
  private boolean suppliesClient(AbstractValue argument) {
    return types.isAny(argument, CLIENTS)
        || types.supertypes(argument).contains(WEB + "service.invoker.HttpExchangeAdapter");
  }

  private boolean mayBeEntentes(AbstractValue value) {
    if (value instanceof Live live) {
      return value.typeName().startsWith("io.entente.spring.internal.")
          && types.isAny(live, INTERCEPTORS);
    }
    return value instanceof AbstractValue.Unknown && INTERCEPTORS.contains(value.typeName());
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
      Object target = LiveBeans.unwrap(proxy);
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
        inner.addAll(isAdapter(each) ? LiveObjects.fields(each) : LiveObjects.elements(each));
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
