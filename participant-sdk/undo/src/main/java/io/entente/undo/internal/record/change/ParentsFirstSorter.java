package io.entente.undo.internal.record.change;

import io.entente.undo.internal.image.TableImages;
import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.LockNames;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.Table;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Sorts inserted or deleted rows, so that each comes after those that it refers to. */
public final class ParentsFirstSorter {
  private final List<StatementImages.Part> sorted = new ArrayList<>();
  private final List<StatementImages.Part> unlinked = new ArrayList<>();

  private static final class Node {
    final StatementImages.Part part;
    final TableImages.Edit edit;
    final List<Link> children = new ArrayList<>();

    /** The row, less the references that have been cut. */
    Row row;

    int parents;
    boolean placed;

    Node(StatementImages.Part part, TableImages.Edit edit) {
      this.part = part;
      this.edit = edit;
      row = edit.either();
    }
  }

  private record Link(Node child, List<Column> columns) {}

  /**
   * Deleted rows that refer to one another in a ring have no such order. They can be inserted with
   * those references as NULL, and be updated afterwards.
   */
  public ParentsFirstSorter(List<StatementImages.Part> parts, boolean deleted) throws SQLException {
    Set<Table.Name> names =
        parts.stream().map(part -> part.table().name()).collect(Collectors.toSet());
    if (parts.stream()
        .flatMap(part -> part.table().references().stream())
        .noneMatch(reference -> names.contains(reference.child()))) {
      sorted.addAll(parts);
      return;
    }
    Map<Table.Name, List<Node>> tables = new LinkedHashMap<>();
    for (StatementImages.Part part : parts) {
      part.edits()
          .forEach(
              edit ->
                  tables
                      .computeIfAbsent(part.table().name(), name -> new ArrayList<>())
                      .add(new Node(part, edit)));
    }
    for (List<Node> parents : tables.values()) {
      for (Table.Reference reference : parents.get(0).part.table().references()) {
        link(parents, reference, tables.getOrDefault(reference.child(), List.of()));
      }
    }
    List<Node> all = tables.values().stream().flatMap(List::stream).toList();
    placeFree(all);
    if (deleted) {
      all.stream()
          .filter(node -> !node.placed)
          .forEach(node -> node.children.removeIf(ParentsFirstSorter::cut));
      placeFree(all);
    }
    all.stream().filter(node -> !node.placed).forEach(this::place);
  }

  public List<StatementImages.Part> parts() {
    return sorted;
  }

  /** The updates that stand for the cuts, as if they had come before the delete. */
  List<StatementImages.Part> unlinked() {
    return unlinked;
  }

  private static void link(List<Node> parents, Table.Reference reference, List<Node> children)
      throws SQLException {
    if (children.isEmpty()) {
      return;
    }
    List<Column> own = children.get(0).part.table().require(reference.childColumns());
    Map<List<String>, Node> byValue = new HashMap<>();
    parents.forEach(parent -> byValue.put(LockNames.fold(reference.columns(), parent.row), parent));
    for (Node child : children) {
      Node parent =
          child.row.get(own).contains(null) ? null : byValue.get(LockNames.fold(own, child.row));
      if (parent != null && !parent.equals(child)) {
        parent.children.add(new Link(child, own));
        child.parents++;
      }
    }
  }

  private static boolean cut(Link link) {
    Table table = link.child.part.table();
    List<Column> nullable =
        link.columns.stream()
            .filter(column -> column.is(Column.Trait.NULLABLE) && !table.key().contains(column))
            .toList();
    nullable.forEach(column -> link.child.row = link.child.row.with(column, null));
    link.child.parents -= nullable.isEmpty() ? 0 : 1;
    return !nullable.isEmpty();
  }

  /** Level by level, so that each table's rows stay together. */
  private void placeFree(List<Node> all) {
    List<Node> level = all.stream().filter(node -> !node.placed && node.parents == 0).toList();
    while (!level.isEmpty()) {
      Map<Table.Name, List<Node>> next = new LinkedHashMap<>();
      for (Node node : level) {
        place(node);
        for (Link link : node.children) {
          if (--link.child.parents == 0) {
            next.computeIfAbsent(link.child.part.table().name(), name -> new ArrayList<>())
                .add(link.child);
          }
        }
      }
      level = next.values().stream().flatMap(List::stream).toList();
    }
  }

  private void place(Node node) {
    node.placed = true;
    Row whole = node.edit.either();
    if (node.row.equals(whole)) {
      append(sorted, node.part, node.edit);
    } else {
      append(sorted, node.part, new TableImages.Edit(node.row, null));
      append(unlinked, node.part, new TableImages.Edit(whole, node.row));
    }
  }

  private static void append(
      List<StatementImages.Part> parts, StatementImages.Part like, TableImages.Edit edit) {
    StatementImages.Part last = parts.isEmpty() ? null : parts.get(parts.size() - 1);
    if (last == null
        || !last.found().equals(like.found())
        || !last.columns().equals(like.columns())) {
      last = like.with(new ArrayList<>());
      parts.add(last);
    }
    last.edits().add(edit);
  }
}
