package io.entente.system.sdk;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.TestParticipant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class OpenSagaTest extends CoordinatorRig {
  @Test
  void stepsThatWereAddedAtOnceCanBeSentAgain() throws Exception {
    TestParticipant participant = own(new TestParticipant());
    ApiTestClient api = new ApiTestClient(coordinator.httpAddress());
    ExecutorService threads = Executors.newFixedThreadPool(8);
    own(threads::shutdownNow);
    for (int round = 0; round < 10; round++) {
      String xid = "x" + round;
      api.post("/v1/transactions", "{'xid': '%s', 'mode': 'saga', 'open': true}", xid).json(202);
      List<Callable<JsonNode>> copies = new ArrayList<>();
      for (String name : List.of("a", "b", "c", "d", "d", "c", "b", "a")) {
        copies.add(
            () ->
                api.post(
                        "/v1/transactions/" + xid + "/branches?wait=1m",
                        "{'name': '%s', 'urls': {'action': '%s', 'compensate': '%2$s'}}",
                        name,
                        participant.url("/" + name))
                    .json(200));
      }
      for (Future<JsonNode> answer : threads.invokeAll(copies)) {
        answer.get();
      }
      for (Callable<JsonNode> again : copies) {
        again.call();
      }
    }
    assertThat(participant.calls).hasSize(40);
  }
}
