package io.entente.coordinator.internal.storage.replication.ratis;

import java.lang.reflect.Field;
import java.util.Map;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerRpcWithProxy;
import org.apache.ratis.util.PeerProxyMap;

/**
 * Makes Ratis dial a node where it is now. Ratis 3.3 keeps the first address that it has seen for
 * an id, even one from an old entry of the log, and has no method that forgets it.
 */
public final class PeerAddresses {
  private final PeerProxyMap<?> proxies;
  private final Map<?, ?> known;
  private final Object lock;

  public PeerAddresses(RaftServer.Division division) {
    proxies = ((RaftServerRpcWithProxy<?, ?>) division.getRaftServer().getServerRpc()).getProxies();
    known = (Map<?, ?>) field(proxies, "peers");
    lock = field(proxies, "resetLock");
  }

  public void update(String id, String address) {
    RaftPeer peer = RaftOptions.peer(id, address);
    synchronized (lock) {
      Object entry = known.get(peer.getId());
      if (entry != null && !((RaftPeer) field(entry, "peer")).getAddress().equals(address)) {
        proxies.resetProxy(peer.getId()); // Closes the connections to the old address.
        known.remove(peer.getId());
        proxies.computeIfAbsent(peer);
      }
    }
  }

  private static Object field(Object owner, String name) {
    try {
      Field field = owner.getClass().getDeclaredField(name);
      field.setAccessible(true);
      return field.get(owner);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("this release of Ratis keeps its peers in another way", e);
    }
  }
}
