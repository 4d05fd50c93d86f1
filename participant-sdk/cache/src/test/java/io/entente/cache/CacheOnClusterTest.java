package io.entente.cache;

/** The same on Redis Cluster, where the tests' keys fall on both nodes. */
class CacheOnClusterTest extends CacheTest {
  @Override
  boolean onCluster() {
    return true;
  }
}
