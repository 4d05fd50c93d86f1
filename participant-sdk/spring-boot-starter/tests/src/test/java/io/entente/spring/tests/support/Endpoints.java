package io.entente.spring.tests.support;

import io.entente.sdk.Rejected;
import io.entente.spring.GlobalTransactional;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import java.io.IOException;
import java.net.URI;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.slf4j.MDC;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.cloud.openfeign.FeignClient;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The service that the application calls, which is itself. */
@RestController
public class Endpoints {
  @Autowired CounterStore store;
  @Autowired TestHandlers branches;
  @PersistenceContext EntityManager entities;

  @FeignClient(name = "self", url = "http://127.0.0.1:1")
  public interface Self {
    @PostMapping
    String post(URI address);
  }

  static final class Handled extends RuntimeException {}

  @RequestMapping({"/open/{how}", "/closed/{how}", "/once/{how}"})
  Object write(@PathVariable String how, @RequestBody(required = false) String body) {
    store.note(how);
    return switch (how) {
      case "throws" -> throw new IllegalStateException("thrown");
      case "rejects" -> throw new Rejected("sold out");
      case "handled" -> throw new Handled();
      case "missing" -> ResponseEntity.notFound().build();
      case "later" -> CompletableFuture.completedFuture("later");
      case "large" -> "x".repeat(1 << 20);
      default ->
          ResponseEntity.created(URI.create("/made"))
              .contentType(MediaType.TEXT_PLAIN)
              .body(MDC.get("xid") + " " + body + " " + UUID.randomUUID());
    };
  }

  @PostMapping("/once/form")
  String form(@RequestParam String name) {
    store.note(name);
    return name;
  }

  @PostMapping("/open/hold")
  void hold() throws Exception {
    branches.hold("remote", 1);
  }

  @PostMapping("/once/hold")
  @GlobalTransactional
  void holdOnce() throws Exception {
    branches.hold("once", 1);
  }

  @PostMapping("/dirty")
  @GlobalTransactional
  void dirty() throws Exception {
    entities.find(CounterEntity.class, "jpa").amount = 100;
    branches.hold("dirty", 1);
    throw new IOException("on purpose");
  }

  @ExceptionHandler
  String hide(Handled e) {
    return "all is well";
  }
}
