#include "store/schema/blueprint.h"

#include "base/text.h"

static const char *const hive_lines[] = {
#include <hive_tables.inc>
    NULL};

static const char *const icelatch_lines[] = {
#include <icelatch_tables.inc>
    NULL};

const char *const blueprint_layouts[] = {NEWEST_LAYOUT, "3.1", "2.3", NULL};

static TablePlan *table_plan_new(const char *heading) {
  const char *name = heading + strlen("CREATE TABLE ");
  TablePlan *self = g_new(TablePlan, 1);
  *self = (TablePlan){g_strndup(name, strcspn(name, " ")), text_list_new(), text_list_new(),
                      text_list_new()};
  return self;
}

static void table_plan_free(gpointer data) {
  TablePlan *self = data;
  g_free(self->name);
  g_ptr_array_unref(self->parts);
  g_ptr_array_unref(self->indexes);
  g_ptr_array_unref(self->first_rows);
  g_free(self);
}

/* Each line ends in a comma or a semicolon, which is left out. */
static void add_line(TablePlan *self, const char *line) {
  GPtrArray *list = g_str_has_prefix(line, "CREATE ")   ? self->indexes
                    : g_str_has_prefix(line, "INSERT ") ? self->first_rows
                                                        : self->parts;
  if (!text_equal(line, ");"))
    g_ptr_array_add(list, g_strndup(line, strlen(line) - 1));
}

static Blueprint *parse(const char *const *lines, const char *layout) {
  Blueprint *self = g_ptr_array_new_with_free_func(table_plan_free);
  for (TablePlan *table = NULL; *lines != NULL; lines++) {
    const char *comment = strstr(*lines, "--");
    const gboolean is_wanted = comment == NULL || strstr(comment, layout) != NULL;
    g_autofree char *line =
        g_strndup(*lines, comment != NULL ? (gsize)(comment - *lines) : strlen(*lines));
    if (g_str_has_prefix(g_strstrip(line), "CREATE TABLE ")) {
      table = is_wanted ? table_plan_new(line) : NULL;
      if (table != NULL)
        g_ptr_array_add(self, table);
    } else if (table != NULL && is_wanted && *line != '\0') {
      add_line(table, line);
    }
  }
  return self;
}

Blueprint *blueprint_of_hive(const char *layout) {
  return parse(hive_lines, layout);
}

Blueprint *blueprint_of_icelatch(void) {
  return parse(icelatch_lines, "");
}

Blueprint *blueprint_of_store(const char *layout) {
  Blueprint *self = blueprint_of_hive(layout);
  g_ptr_array_extend_and_steal(self, blueprint_of_icelatch());
  return self;
}

Blueprint *blueprint_of_any_store(const char *layout) {
  Blueprint *self = blueprint_of_store(layout);
  for (const char *const *other = blueprint_layouts; *other != NULL; other++) {
    g_autoptr(Blueprint) tables = blueprint_of_hive(*other);
    while (tables->len > 0) {
      if (blueprint_find(self, ((TablePlan *)tables->pdata[0])->name) == NULL)
        g_ptr_array_add(self, g_ptr_array_steal_index(tables, 0));
      else
        g_ptr_array_remove_index(tables, 0);
    }
  }
  return self;
}

const char *blueprint_layout_for(const DbLayout *layout) {
  const char *version = db_layout_version(layout);
  return g_strv_contains(blueprint_layouts, version) ? version : NEWEST_LAYOUT;
}

TablePlan *blueprint_find(const Blueprint *self, const char *table) {
  for (guint index = 0; index < self->len; index++)
    if (text_equal(((TablePlan *)self->pdata[index])->name, table))
      return self->pdata[index];
  return NULL;
}

GPtrArray *blueprint_missing_from(const Blueprint *self, const DbLayout *layout) {
  GPtrArray *missing = text_list_new();
  for (guint index = 0; index < self->len; index++) {
    const TablePlan *table = self->pdata[index];
    if (!db_layout_has_table(layout, table->name))
      g_ptr_array_add(missing, g_strdup(table->name));
  }
  return missing;
}

char *table_plan_column_of(const char *part) {
  if (g_str_has_prefix(part, "PRIMARY KEY ") || g_str_has_prefix(part, "CONSTRAINT "))
    return NULL;
  const char *name = part + (*part == '"');
  return g_strndup(name, strcspn(name, "\" "));
}

const char *table_plan_find(const TablePlan *self, const char *column) {
  for (guint index = 0; index < self->parts->len; index++) {
    g_autofree char *name = table_plan_column_of(self->parts->pdata[index]);
    if (text_equal(name, column))
      return self->parts->pdata[index];
  }
  return NULL;
}

void table_plan_add_definitions(const TablePlan *self, GPtrArray *statements) {
  GString *created = g_string_new(NULL);
  g_string_printf(created, "CREATE TABLE %s (", self->name);
  for (guint index = 0; index < self->parts->len; index++)
    g_string_append_printf(created, "%s\n  %s", index > 0 ? "," : "",
                           (char *)self->parts->pdata[index]);
  g_ptr_array_add(statements, g_string_free(g_string_append(created, "\n)"), FALSE));
  g_ptr_array_extend_and_steal(statements, text_list_copy(self->indexes));
}
