#include "hive/expression/decoding.h"

#include "base/text.h"
#include "hive/expression/translation.h"
#include "hive/partition_name.h"

#define USUAL_ROOT "org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc"

/* Hive 4 names the root's class, whose number is 0. Without that, the first name is the list's. */
static gboolean read_graph(Expression *self, KryoGraph *graph, const GByteArray *bytes,
                           GError **error) {
  const gboolean names_root = bytes->len > 1 && bytes->data[1] == 0;
  g_autoptr(GError) failure = NULL;
  if (!names_root && kryo_graph_read(graph, KRYO_3, USUAL_ROOT, bytes, &failure))
    return TRUE;
  self->is_from_hive_4 = TRUE;
  return kryo_graph_read(graph, KRYO_5, names_root ? NULL : USUAL_ROOT, bytes,
                         failure == NULL ? &failure : NULL) ||
         expression_fail(error, "%s", failure->message);
}

static gboolean decode_kryo(Expression *self, const GByteArray *bytes, GError **error) {
  g_auto(KryoGraph) graph = {0};
  return read_graph(self, &graph, bytes, error) && translate_expression(self, graph.root, error);
}

static gboolean decode_text(Expression *self, const GByteArray *bytes, GError **error) {
  if (!g_utf8_validate_len((const char *)bytes->data, bytes->len, NULL))
    return expression_fail(error, "it is neither Kryo nor text");
  g_autofree char *text = g_strndup((const char *)bytes->data, bytes->len);
  g_autoptr(GError) failure = NULL;
  if (text_is_blank(text))
    return expression_fail(error, "it is blank");
  self->is_from_hive_4 = TRUE;
  self->filter = filter_parse_exactly(text, &failure);
  return self->filter != NULL || expression_fail(error, "%s", failure->message);
}

Expression *expression_decode(const GByteArray *bytes, const char *default_name, GError **error) {
  enum { KRYO = 0x01, EVERYTHING = 0xff };
  g_autoptr(Expression) self = g_new0(Expression, 1);
  self->default_name = g_strdup(text_is_empty(default_name) ? DEFAULT_PARTITION : default_name);
  self->runs_as_sql = TRUE;
  if (bytes == NULL || bytes->len == 0) {
    expression_fail(error, "it is empty");
    return NULL;
  }
  if (bytes->len == 1 && bytes->data[0] == EVERYTHING)
    self->filter = filter_group_new(FILTER_AND);
  else if (!(bytes->data[0] == KRYO ? decode_kryo : decode_text)(self, bytes, error))
    return NULL;
  return g_steal_pointer(&self);
}
