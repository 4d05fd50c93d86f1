package io.entente.spring.internal.config;

import io.entente.sdk.idempotence.Idempotence;
import io.entente.spring.TransactionalOutbox;
import io.entente.spring.internal.advice.BeanMethod;
import io.entente.spring.internal.advice.IdempotentInterceptor;
import io.entente.spring.internal.advice.MethodAdvisor;
import io.entente.spring.internal.advice.ProxyCheck;
import io.entente.spring.internal.advice.SetUpException;
import io.entente.spring.internal.cache.CacheRules;
import java.util.List;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/**
 * Once every singleton is there, finds the set-ups in which work would silently leave its
 * transaction.
 */
record StartUpCheck(ConfigurableListableBeanFactory beans) implements SmartInitializingSingleton {
  private static final Logger LOG = LoggerFactory.getLogger(StartUpCheck.class);

  @Override
  public void afterSingletonsInstantiated() {
    verify("ententeBranchAdvisor");
    verify("ententeGlobalAdvisor");
    List<BeanMethod> idempotent = verify("ententeIdempotentAdvisor");
    if (!idempotent.isEmpty()) {
      IdempotentInterceptor.requireDistinctNames(idempotent);
      IdempotentInterceptor.requireStorableResults(idempotent, beans.getBean(Idempotence.class));
    }
    openCaches();
    if (beans.containsBean("httpServiceProxyRegistry")
        && !beans.containsBean("ententeServiceClients")
        && !beans.containsBean("ententeReactiveServiceClients")) {
      throw new SetUpException(
          "the clients of @ImportHttpServices would not carry transactions; add"
              + " spring-boot-starter-restclient");
    }
    if (beans.containsBean("openEntityManagerInViewInterceptor")) {
      LOG.warn(
          "with open-in-view a request keeps its connection while its branches wait for one; set"
              + " spring.jpa.open-in-view=false");
    }
  }

  private void openCaches() {
    List<BeanMethod> reads = verify("ententeCachedAdvisor");
    List<BeanMethod> writes = verify("ententeInvalidatesAdvisor");
    reads.forEach(beanMethod -> CacheRules.open(beans, beanMethod));
    writes.forEach(beanMethod -> CacheRules.open(beans, beanMethod));
    if (!writes.isEmpty() && beans.getBeanNamesForType(DataSource.class).length > 0) {
      beans.getBean(TransactionalOutbox.class); // To answer for an instance that has died.
    }
    if (!reads.isEmpty() && beans.containsBean("openEntityManagerInViewInterceptor")) {
      LOG.warn(
          "with open-in-view a request may hold old entities, so @Cached stores nothing that it"
              + " loads; set spring.jpa.open-in-view=false");
    }
  }

  private List<BeanMethod> verify(String advisor) {
    return ProxyCheck.verify(beans, beans.getBean(advisor, MethodAdvisor.class));
  }
}
