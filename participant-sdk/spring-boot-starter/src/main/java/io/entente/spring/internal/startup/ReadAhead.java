package io.entente.spring.internal.startup;

import io.entente.spring.GlobalTransactional;
import io.entente.spring.internal.advice.BeanMethod;
import io.entente.spring.internal.startup.bytecode.ClassFiles;
import io.entente.spring.internal.startup.flow.AnnotationReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.annotation.ScannedGenericBeanDefinition;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.util.ClassUtils;

/**
 * Reads the classes of the scanned beans in a thread of its own while Spring makes those beans, so
 * that the check does not keep the start waiting for that. The check reads whatever is left.
 */
public final class ReadAhead implements BeanFactoryPostProcessor {
  private static final Logger LOG = LoggerFactory.getLogger(ReadAhead.class);
  private static final String GLOBAL = GlobalTransactional.class.getName();

  private volatile boolean stopped;
  private @Nullable CompletableFuture<Read> reading;

  /** What has been read. */
  record Read(AnnotationReader annotations, ClassFiles files) {
    static Read nothing() {
      return new Read(new AnnotationReader(), new ClassFiles());
    }
  }

  @Override
  public void postProcessBeanFactory(ConfigurableListableBeanFactory factory) {
    List<AnnotationMetadata> scanned = new ArrayList<>();
    for (String name : factory.getBeanDefinitionNames()) {
      if (factory.getBeanDefinition(name) instanceof ScannedGenericBeanDefinition bean) {
        scanned.add(bean.getMetadata());
      }
    }
    if (scanned.stream()
        .anyMatch(type -> type.isAnnotated(GLOBAL) || type.hasAnnotatedMethods(GLOBAL))) {
      reading =
          CompletableFuture.supplyAsync(
              () -> read(scanned, factory.getBeanClassLoader()),
              task -> {
                Thread thread = new Thread(task, "entente-startup-check");
                thread.setDaemon(true);
                thread.start();
              });
    }
  }

  private Read read(List<AnnotationMetadata> scanned, @Nullable ClassLoader loader) {
    Read read = Read.nothing();
    for (int i = 0; i < scanned.size() && !stopped; i++) {
      try {
        Class<?> type = ClassUtils.forName(scanned.get(i).getClassName(), loader);
        BeanMethod.all(type).forEach(beanMethod -> read.annotations.of(beanMethod.method()));
        for (Class<?> member : type.getNestMembers()) {
          read.files.methods(member).values().forEach(read.annotations::of);
        }
      } catch (ClassNotFoundException | LinkageError e) {
        LOG.debug("cannot read {} ahead", scanned.get(i).getClassName(), e);
      }
    }
    return read;
  }

  /** Stops reading, and hands over what there is. */
  Read finish() {
    stopped = true;
    Read read = reading == null ? Read.nothing() : reading.join();
    reading = null;
    return read;
  }
}
