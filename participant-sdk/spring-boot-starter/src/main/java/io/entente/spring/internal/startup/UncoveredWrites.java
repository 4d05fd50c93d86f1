package io.entente.spring.internal.startup;

import io.entente.spring.internal.startup.bytecode.Expression;
import io.entente.spring.internal.startup.bytecode.KnownTypes;
import io.entente.spring.internal.startup.flow.AbstractValue;
import io.entente.spring.internal.startup.flow.ApiTable;
import io.entente.spring.internal.startup.flow.CallSite;
import io.entente.spring.internal.startup.flow.LiveBeans;
import io.entente.spring.internal.startup.flow.TypeLookup;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;

/** Recognizes the calls whose effects no global transaction can undo. */
final class UncoveredWrites {

  /** What a call does. */
  enum Write {
    MESSAGE("sends a message", false),
    MAIL("sends mail", false),
    GRPC("calls a gRPC service", false),
    DUBBO("calls a Dubbo service", false),
    MONGO("writes to MongoDB", true),
    R2DBC("uses an R2DBC connection", true),
    CONNECTION("opens a connection that has no undo log", true);

    final String action;

    /** A handler's barrier may be in such a store. */
    final boolean toStore;

    Write(String action, boolean toStore) {
      this.action = action;
      this.toStore = toStore;
    }
  }

  private static final String SPRING = "org.springframework.";
  private static final String NOT_OBJECTS = "(?!(toString|hashCode|equals|getClass|<init>)$)";
  private static final String REPOSITORY_WRITES = "(save|insert|update|delete|remove).*";
  private static final Pattern QUERY = Pattern.compile("(?is)\\s*select\\b.*");

  private final ApiTable<Write> table;

  UncoveredWrites(TypeLookup types) {
    table =
        new ApiTable<Write>(types)
            .add(
                Write.MESSAGE,
                "(send|convertAndSend|convertSendAnd|correlationConvertAndSend|syncSend|asyncSend).*|basicPublish",
                SPRING + "kafka.core.KafkaOperations",
                SPRING + "amqp.core.AmqpTemplate",
                SPRING + "amqp.core.AsyncAmqpTemplate",
                SPRING + "amqp.rabbit.core.RabbitMessageOperations",
                SPRING + "jms.core.JmsOperations",
                SPRING + "jms.core.JmsMessageOperations",
                SPRING + "jms.core.JmsClient$OperationSpec",
                SPRING + "pulsar.core.PulsarOperations",
                SPRING + "cloud.stream.function.StreamBridge",
                SPRING + "cloud.stream.function.StreamOperations",
                "org.apache.kafka.clients.producer.Producer",
                "org.apache.rocketmq.spring.core.RocketMQTemplate",
                "org.apache.rocketmq.client.core.RocketMQClientTemplate",
                "org.apache.rocketmq.client.producer.MQProducer",
                "org.apache.rocketmq.client.apis.producer.Producer",
                "com.rabbitmq.client.Channel",
                "jakarta.jms.MessageProducer",
                "jakarta.jms.JMSProducer")
            .add(
                Write.MAIL,
                "send.*",
                SPRING + "mail.MailSender",
                "jakarta.mail.Transport",
                "cn.hutool.extra.mail.MailUtil")
            .add(
                Write.GRPC,
                NOT_OBJECTS + "(?!with[A-Z]|getChannel$|getCallOptions$|build$|newStub$).*",
                "io.grpc.stub.AbstractStub")
            .add(
                Write.DUBBO,
                NOT_OBJECTS + ".*",
                KnownTypes.DUBBO_REFERENCE,
                "org.apache.dubbo.rpc.service.GenericService",
                "com.alibaba.dubbo.rpc.service.EchoService")
            .add(
                Write.MONGO,
                "(save|insert|update|upsert|replace|remove|delete|bulk|drop|findAnd|findAllAnd|findOneAnd).*",
                SPRING + "data.mongodb.core.MongoOperations",
                SPRING + "data.mongodb.core.ReactiveMongoOperations",
                "com.mongodb.client.MongoCollection",
                "com.mongodb.reactivestreams.client.MongoCollection")
            .add(
                Write.MONGO,
                REPOSITORY_WRITES,
                SPRING + "data.mongodb.repository.MongoRepository",
                SPRING + "data.mongodb.repository.ReactiveMongoRepository")
            .add(
                Write.R2DBC,
                REPOSITORY_WRITES,
                SPRING + "data.r2dbc.repository.R2dbcRepository",
                SPRING + "data.r2dbc.core.R2dbcEntityOperations")
            .add(Write.R2DBC, "sql|inConnection.*", SPRING + "r2dbc.core.DatabaseClient")
            .add(Write.R2DBC, "create", "io.r2dbc.spi.ConnectionFactory")
            .add(Write.CONNECTION, "getConnection", "java.sql.DriverManager");
  }

  @Nullable Write of(CallSite call, @Nullable AbstractValue receiver) {
    Write write = table.find(call.method, receiver);
    if (write == null
        && receiver instanceof AbstractValue.Live live
        && live.object() instanceof Advised) {
      // A plain CrudRepository shows its store only in the class behind its proxy.
      write = table.find(call.method, new AbstractValue.Live(LiveBeans.unwrap(live.object())));
    }
    boolean reads =
        write == Write.R2DBC
            && call.sourceOperands().stream()
                .anyMatch(
                    each ->
                        each instanceof Expression.Text sql && QUERY.matcher(sql.text()).matches());
    return reads ? null : write;
  }
}
