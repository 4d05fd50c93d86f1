package io.entente.benchmark.capacity;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.benchmark.load.LoadGenerator;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Callers that post plans of two HTTP branches, each on a keep-alive connection of its own. */
@SuppressWarnings(
    "FutureReturnValueIgnored") // A failed write closes the channel, which fails the run.
final class HttpLoadClient implements AutoCloseable {
  private final EventLoopGroup thread =
      new NioEventLoopGroup(1, new DefaultThreadFactory("callers", true));
  private final URI server;
  private final String branches;
  private final List<Channel> channels = new ArrayList<>();
  private List<LoadGenerator.Caller> callers = List.of();
  private long count;

  HttpLoadClient(URI server, String participant) {
    this.server = server;
    branches =
        Stream.of("first", "second")
            .map(
                name ->
                    """
                    {"name":"%s","input":{"account":"A-1","amount":100},"urls":{"try":"%2$s/try","confirm":"%2$s/confirm","cancel":"%2$s/cancel"}}\
                    """
                        .formatted(name, participant + "/" + name))
            .collect(Collectors.joining(","));
  }

  /** So many callers. They keep their connections until another number is asked for. */
  List<LoadGenerator.Caller> callers(int number) {
    if (callers.size() != number) {
      channels.forEach(channel -> channel.close().syncUninterruptibly());
      channels.clear();
      callers = Stream.generate(this::connect).limit(number).toList();
    }
    return callers;
  }

  private LoadGenerator.Caller connect() {
    Connection connection = new Connection();
    Channel channel =
        new Bootstrap()
            .group(thread)
            .channel(NioSocketChannel.class)
            .handler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel made) {
                    made.pipeline()
                        .addLast(
                            new HttpClientCodec(), new HttpObjectAggregator(1 << 20), connection);
                  }
                })
            .connect(server.getHost(), server.getPort())
            .syncUninterruptibly()
            .channel();
    channels.add(channel);
    return () -> {
      CompletableFuture<Boolean> committed = new CompletableFuture<>();
      thread.execute(
          () -> {
            connection.committed = committed;
            channel.writeAndFlush(request());
          });
      committed.join();
    };
  }

  private FullHttpRequest request() {
    FullHttpRequest request =
        new DefaultFullHttpRequest(
            HttpVersion.HTTP_1_1,
            HttpMethod.POST,
            "/v1/transactions",
            Unpooled.copiedBuffer(
                "{\"xid\":\"http-"
                    + ++count
                    + "\",\"mode\":\"tcc\",\"branches\":["
                    + branches
                    + "]}",
                UTF_8));
    request
        .headers()
        .set(HttpHeaderNames.HOST, server.getAuthority())
        .set(HttpHeaderNames.CONTENT_TYPE, "application/json");
    HttpUtil.setContentLength(request, request.content().readableBytes());
    return request;
  }

  @Override
  public void close() {
    thread.shutdownGracefully(0, 1, SECONDS).syncUninterruptibly();
  }

  private static final class Connection extends SimpleChannelInboundHandler<FullHttpResponse> {
    private CompletableFuture<Boolean> committed = new CompletableFuture<>();

    @Override
    protected void channelRead0(ChannelHandlerContext context, FullHttpResponse response) {
      String body = response.content().toString(UTF_8);
      if (response.status().code() == 200 && body.contains("\"status\":\"COMMITTED\"")) {
        committed.complete(true);
      } else {
        committed.completeExceptionally(new IllegalStateException(body));
      }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
      committed.completeExceptionally(
          new IllegalStateException("the coordinator closed a connection"));
    }
  }
}
