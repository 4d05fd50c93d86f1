package io.entente.spring.internal.web.client;

import io.entente.spring.internal.propagation.CarrierRecognizer;
import io.entente.spring.internal.web.TransactionHeaders;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.http.HttpRequest;
import org.springframework.http.client.ClientHttpRequestExecution;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;

/** Gives the interceptor to each bean that is a RestTemplate, a RestClient or a builder of one. */
public final class RestClients implements BeanPostProcessor, CarrierRecognizer {
  private final OutgoingRequests outgoing;
  private final ClientHttpRequestInterceptor interceptor = this::send;
  private final BlockingRedirects redirects = new BlockingRedirects();

  public RestClients(OutgoingRequests outgoing) {
    this.outgoing = outgoing;
  }

  private ClientHttpResponse send(
      HttpRequest request, byte[] body, ClientHttpRequestExecution execution) throws IOException {
    try (OutgoingRequests.Exchange exchange =
        outgoing.open(
            outgoing.transaction(), request.getMethod().name(), request.getURI().toString())) {
      if (exchange == null) {
        return execution.execute(request, body);
      }
      exchange.setHeaders(request.getHeaders());
      ClientHttpResponse response = null;
      try {
        ClientHttpRequestExecution rest =
            exchange.carries()
                ? redirects.after(interceptor, request, execution, outgoing.redirectsOf(exchange))
                : execution;
        response = rest.execute(request, body);
        exchange.answered(
            response.getStatusCode().value(),
            response.getHeaders().getFirst(TransactionHeaders.JOINED));
        return response;
      } catch (IOException | RuntimeException e) {
        exchange.failed(e);
        if (response != null) {
          response.close();
        }
        throw e;
      }
    }
  }

  @Override
  public boolean carries(Object candidate) {
    List<ClientHttpRequestInterceptor> all = new ArrayList<>();
    if (candidate instanceof RestTemplate template) {
      all.addAll(template.getInterceptors());
    } else if (candidate instanceof RestClient.Builder builder) {
      builder.clone().requestInterceptors(all::addAll);
    } else if (candidate instanceof RestClient client && isSprings(client)) {
      client.mutate().requestInterceptors(all::addAll);
    }
    return all.contains(interceptor);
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
