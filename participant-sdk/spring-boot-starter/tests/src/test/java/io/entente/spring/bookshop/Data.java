package io.entente.spring.bookshop;

import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import java.util.Collection;
import java.util.List;
import org.apache.ibatis.annotations.Mapper;
import org.apache.ibatis.annotations.Update;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.web.client.RestTemplate;

/** The shop's repositories and mappers. */
final class Data {
  private Data() {}

  interface Archive {
    void archive(String id);

    void export(String id);
  }

  static class ArchiveImpl implements Archive {
    @PersistenceContext EntityManager entities;

    @Override
    public void archive(String id) {
      entities.remove(entities.find(Purchase.class, id));
    }

    @Override
    public void export(String id) {
      new RestTemplate().put("http://127.0.0.1/never-called", id);
    }
  }

  interface Purchases extends JpaRepository<Purchase, String>, Archive {
    List<Purchase> findByCustomer(String customer);

    default Purchase require(String id) {
      return findById(id).orElseThrow(() -> new IllegalArgumentException("no purchase " + id));
    }
  }

  @Mapper
  interface Shelves {
    @Update("UPDATE shelf SET free = free - 1 WHERE isbn = #{isbn}")
    int take(String isbn);

    default void takeAll(Collection<String> isbns) {
      isbns.forEach(this::take);
    }
  }
}
