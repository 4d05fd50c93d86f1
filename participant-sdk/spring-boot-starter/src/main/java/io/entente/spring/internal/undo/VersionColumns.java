package io.entente.spring.internal.undo;

import com.baomidou.mybatisplus.core.mapper.Mapper;
import com.baomidou.mybatisplus.core.metadata.TableInfo;
import com.baomidou.mybatisplus.core.metadata.TableInfoHelper;
import io.entente.undo.internal.schema.OrmMappings;
import javax.sql.DataSource;
import org.apache.ibatis.session.Configuration;
import org.apache.ibatis.session.SqlSessionFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.ResolvableType;
import org.springframework.data.relational.core.mapping.RelationalMappingContext;
import org.springframework.data.relational.core.mapping.RelationalPersistentEntity;
import org.springframework.data.relational.core.sql.IdentifierProcessing;
import org.springframework.util.ClassUtils;

/** Tells the undo logs of the version columns of MyBatis-Plus and of Spring Data JDBC. */
final class VersionColumns {
  private VersionColumns() {}

  /** Call it once the mappers and the repositories have been made. */
  static void read(ConfigurableListableBeanFactory beans) {
    ClassLoader loader = beans.getBeanClassLoader();
    if (ClassUtils.isPresent("com.baomidou.mybatisplus.core.metadata.TableInfoHelper", loader)) {
      MyBatisPlus.read(beans);
    }
    if (ClassUtils.isPresent(
        "org.springframework.data.relational.core.mapping.RelationalMappingContext", loader)) {
      SpringData.read(beans);
    }
  }

  private static void add(DataSource source, String table, String column) {
    for (DataSource end : DataSourceRoutes.ends(source)) {
      OrmMappings mappings = OrmMappings.of(end);
      if (mappings != null) {
        mappings.addVersion(table, column);
      }
    }
  }

  /** Loaded with that library's classes only where the application has them. */
  private static final class MyBatisPlus {
    private MyBatisPlus() {}

    static void read(ConfigurableListableBeanFactory beans) {
      for (SqlSessionFactory factory : beans.getBeansOfType(SqlSessionFactory.class).values()) {
        Configuration settings = factory.getConfiguration();
        for (Class<?> mapper : settings.getMapperRegistry().getMappers()) {
          Class<?> entity = ResolvableType.forClass(mapper).as(Mapper.class).resolveGeneric(0);
          TableInfo table = entity == null ? null : TableInfoHelper.getTableInfo(entity);
          if (table != null && table.isWithVersion()) {
            add(
                settings.getEnvironment().getDataSource(),
                table.getTableName(),
                table.getVersionFieldInfo().getColumn());
          }
        }
      }
    }
  }

  /** The same for Spring Data, whose mappings name no data source and go with the primary one. */
  private static final class SpringData {
    private SpringData() {}

    static void read(ConfigurableListableBeanFactory beans) {
      DataSource source = beans.getBeanProvider(DataSource.class).getIfUnique();
      for (RelationalMappingContext context :
          beans.getBeansOfType(RelationalMappingContext.class).values()) {
        for (RelationalPersistentEntity<?> entity : context.getPersistentEntities()) {
          if (source != null && entity.hasVersionProperty()) {
            add(
                source,
                entity.getQualifiedTableName().toSql(IdentifierProcessing.NONE),
                entity.getRequiredVersionProperty().getColumnName().getReference());
          }
        }
      }
    }
  }
}
