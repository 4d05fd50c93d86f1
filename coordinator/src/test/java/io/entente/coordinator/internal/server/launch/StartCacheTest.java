package io.entente.coordinator.internal.server.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StartCacheTest {
  @TempDir Path caches;
  @TempDir Path installed;

  private Path cache(String name, Path libraries, Path jvm) throws IOException {
    Path folder = Files.createDirectory(caches.resolve(name));
    Files.createSymbolicLink(folder.resolve("source"), libraries);
    Files.createSymbolicLink(folder.resolve("jvm"), jvm);
    return folder;
  }

  @Test
  void cachesOfEarlierFilesAndOfWhatIsGoneAreRemovedAndTheirLinksAreNotFollowed()
      throws IOException {
    Path jar = Files.createFile(installed.resolve("one.jar"));
    Path gone = installed.resolve("gone");
    cache("1-1", installed, installed);
    cache("2-1", gone, installed);
    cache("3-1", installed, gone);
    cache("11-1", installed, installed);

    StartCache.removeOutdated(cache("1-2", installed, installed));

    assertThat(caches.toFile().list()).containsExactlyInAnyOrder("1-2", "11-1");
    assertThat(jar).exists();
  }
}
