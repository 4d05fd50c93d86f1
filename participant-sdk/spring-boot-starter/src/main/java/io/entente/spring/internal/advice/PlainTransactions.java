package io.entente.spring.internal.advice;

import static java.util.Objects.requireNonNullElse;

import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.annotation.TransactionManagementConfigurer;
import org.springframework.transaction.interceptor.NoRollbackRuleAttribute;
import org.springframework.transaction.interceptor.RuleBasedTransactionAttribute;

/**
 * Tells which methods can do their local transaction's work in the idempotence store's transaction,
 * and lose nothing that their {@code @Transactional} asks for.
 */
record PlainTransactions(ListableBeanFactory beans) {
  /** The starter's own, which is known to be on the primary transaction manager. */
  private static final String STORE = "ententeIdempotence";

  boolean include(BeanMethod beanMethod) {
    return beans.containsBeanDefinition(STORE)
        && new AnnotationTransactionAttributeSource(false)
                .getTransactionAttribute(beanMethod.method(), beanMethod.type())
            instanceof RuleBasedTransactionAttribute local
        && local.getPropagationBehavior() == TransactionDefinition.PROPAGATION_REQUIRED
        && local.getIsolationLevel() == TransactionDefinition.ISOLATION_DEFAULT
        && !local.isReadOnly()
        && local.getTimeout() == TransactionDefinition.TIMEOUT_DEFAULT
        && requireNonNullElse(local.getTimeoutString(), "").isEmpty()
        && local.getRollbackRules().stream().noneMatch(NoRollbackRuleAttribute.class::isInstance)
        && isOnPrimaryManager(beanMethod, requireNonNullElse(local.getQualifier(), ""));
  }

  /** Spring goes by the annotation, then by the class's qualifier, and then by a configurer. */
  private boolean isOnPrimaryManager(BeanMethod beanMethod, String named) {
    PlatformTransactionManager primary =
        beans.getBeanProvider(PlatformTransactionManager.class).getIfUnique();
    if (primary == null) {
      return false;
    } else if (!named.isEmpty()) {
      return primary.equals(
          BeanFactoryAnnotationUtils.qualifiedBeanOfType(
              beans, PlatformTransactionManager.class, named));
    } else if (AnnotatedElementUtils.hasAnnotation(beanMethod.type(), Qualifier.class)
        && beans.getBeanNamesForType(PlatformTransactionManager.class).length > 1) {
      return false;
    }
    return beans.getBeanProvider(TransactionManagementConfigurer.class).stream()
        .allMatch(each -> primary.equals(each.annotationDrivenTransactionManager()));
  }
}
