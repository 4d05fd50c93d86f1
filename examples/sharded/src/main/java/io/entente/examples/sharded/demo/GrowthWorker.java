package io.entente.examples.sharded.demo;

import static java.util.Objects.requireNonNull;

import io.entente.examples.sharded.ShardedShop;
import io.entente.sdk.Entente;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.sql.SQLException;
import java.util.Map;
import java.util.TreeMap;
import javax.sql.DataSource;

/** Another instance of the shop, which works on the growth until it is killed. */
public final class GrowthWorker {
  private GrowthWorker() {}

  /** Takes the coordinator's two addresses, and reads the databases' URLs from its environment. */
  public static void main(String[] args) throws IOException, SQLException {
    Map<String, DataSource> pools = new TreeMap<>();
    ShardDatabases.NAMES.forEach(
        name -> pools.put(name, ShardDatabases.pool(requireNonNull(System.getenv("URL_" + name)))));
    ShardedShop.open(Entente.connect(args[0], "shop"), URI.create(args[1]), pools)
        .serveGrowth(ShardedDemo.GROWTH_TIMEOUT);
    System.out.println("ready");
    System.in.transferTo(OutputStream.nullOutputStream());
    System.exit(0);
  }
}
