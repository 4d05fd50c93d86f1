package io.entente.spring.tests.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.spring.tests.support.DefaultApplication;
import io.entente.spring.tests.support.OutsideServer;
import java.net.URI;
import java.net.http.HttpClient;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.cloud.client.DefaultServiceInstance;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.client.discovery.ReactiveDiscoveryClient;
import org.springframework.cloud.client.loadbalancer.LoadBalanced;
import org.springframework.cloud.openfeign.EnableFeignClients;
import org.springframework.cloud.openfeign.FeignClient;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;
import org.springframework.http.HttpMethod;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.reactive.JdkClientHttpConnector;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Flux;

/** Calls by a service's name, through Spring Cloud's load balancer. */
@DirtiesContext
@Import(LoadBalancerTest.Clients.class)
class LoadBalancerTest extends DefaultApplication {
  @Autowired @LoadBalanced RestTemplate template;
  @Autowired @LoadBalanced RestClient.Builder rest;
  @Autowired @LoadBalanced WebClient.Builder web;
  @Autowired ByName feign;

  @FeignClient("balanced")
  interface ByName {
    @PostMapping
    void post(URI address);

    @GetMapping
    void get(URI address);
  }

  @TestConfiguration(proxyBeanMethods = false)
  @EnableFeignClients(clients = ByName.class)
  static class Clients {
    @Bean
    @LoadBalanced
    RestTemplate balancedTemplate() {
      return new RestTemplate();
    }

    @Bean
    @LoadBalanced
    RestClient.Builder balancedRest() {
      return RestClient.builder().requestFactory(new JdkClientHttpRequestFactory(following()));
    }

    private static HttpClient following() {
      return HttpClient.newBuilder().followRedirects(HttpClient.Redirect.NORMAL).build();
    }

    @Bean
    @LoadBalanced
    WebClient.Builder balancedWeb() {
      return WebClient.builder().clientConnector(new JdkClientHttpConnector(following()));
    }

    @Bean
    ReactiveDiscoveryClient self(Environment settings) {
      return new ReactiveDiscoveryClient() {
        @Override
        public String description() {
          return "this application";
        }

        @Override
        public Flux<ServiceInstance> getInstances(String name) {
          int port = settings.getRequiredProperty("local.server.port", Integer.class);
          return Flux.just(new DefaultServiceInstance(name, name, "127.0.0.1", port, false));
        }

        @Override
        public Flux<String> getServices() {
          return Flux.just("balanced");
        }
      };
    }
  }

  private void send(String by, HttpMethod method, String path) {
    URI address = URI.create("http://balanced" + path);
    switch (by) {
      case "RestTemplate" -> template.exchange(address, method, null, Void.class);
      case "RestClient" -> rest.build().method(method).uri(address).retrieve().toBodilessEntity();
      case "WebClient" ->
          web.build().method(method).uri(address).retrieve().toBodilessEntity().block();
      default -> {
        if (method == HttpMethod.GET) {
          feign.get(address);
        } else {
          feign.post(address);
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"RestTemplate", "RestClient", "WebClient", "Feign"})
  void aWriteJoins(String by) throws Exception {
    followsTheOutcome(() -> send(by, HttpMethod.POST, "/closed/balanced"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"RestTemplate", "RestClient", "WebClient", "Feign"})
  void aRedirectGoesToItsOwnHost(String by) throws Exception {
    try (OutsideServer other = new OutsideServer()) {
      work.required(() -> send(by, HttpMethod.GET, "/redirect?to=" + other.address() + "/200"));

      assertThat(other.requests)
          .isEqualTo(List.of("GET [Entente-request, Entente-ticket, Entente-xid]"));
    }
  }
}
