package io.entente.spring.internal.web;

import java.util.ArrayList;
import java.util.List;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;

/** Gives the interceptor to each bean that is a RestTemplate, a RestClient or a builder of one. */
public final class RestClients implements BeanPostProcessor {
  private final ClientHttpRequestInterceptor interceptor;

  public RestClients(Outgoing outgoing) {
    interceptor =
        (request, body, execution) ->
            outgoing.send(
                request.getMethod().name(),
                request.getURI().toString(),
                headers -> {
                  headers.forEach((name, value) -> request.getHeaders().set(name, value));
                  return execution.execute(request, body);
                },
                response -> response.getStatusCode().value());
  }

  public ClientHttpRequestInterceptor interceptor() {
    return interceptor;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean instanceof RestTemplate template) {
      equip(template);
    } else if (bean instanceof RestClient.Builder builder) {
      equip(builder);
    } else if (bean instanceof RestClient client && isSprings(client)) {
      return client.mutate().requestInterceptors(this::addTo).build();
    }
    return bean;
  }

  /** A mock has no builder to give. */
  private static boolean isSprings(RestClient client) {
    return client.getClass().getName().equals("org.springframework.web.client.DefaultRestClient");
  }

  public void equip(RestTemplate template) {
    List<ClientHttpRequestInterceptor> all = new ArrayList<>(template.getInterceptors());
    addTo(all);
    template.setInterceptors(all);
  }

  public void equip(RestClient.Builder builder) {
    builder.requestInterceptors(this::addTo);
  }

  /** First, so that the retries of later interceptors keep the request's name. */
  private void addTo(List<ClientHttpRequestInterceptor> all) {
    if (!all.contains(interceptor)) {
      all.add(0, interceptor);
    }
  }
}
