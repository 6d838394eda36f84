/* What the tests of metadata updates share.
 *
 * JSON is written here with single quotes. What Java does with the same requests is compared in
 * tests/engines/rest/test_reference.py. */
#pragma once

#include "base/error.h"
#include "iceberg/update/members.h"
#include "iceberg/update/metadata_update.h"

#define UUID "0f0e0d0c-0b0a-4908-8706-050403020100"
#define OTHER_UUID "1f0e0d0c-0b0a-4908-8706-050403020100"
#define FIELD(id, name, type) "{'id':" #id ",'name':'" name "','required':false,'type':" type "}"
#define STRUCT(fields) "{'type':'struct','fields':[" fields "]}"
#define LIST(id, type)                                                                             \
  "{'type':'list','element-id':" #id ",'element-required':true,'element':" type "}"
#define SCHEMA STRUCT(FIELD(1, "id", "'long'") "," FIELD(2, "day", "'date'"))
#define ADD_SCHEMA(schema) "{'action':'add-schema','schema':" schema "}"
#define USE_SCHEMA(schema) ADD_SCHEMA(schema) ",{'action':'set-current-schema','schema-id':-1}"
#define PART(source, name, transform)                                                              \
  "{'source-id':" #source ",'name':'" name "','transform':'" transform "'}"
#define ADD_SPEC(fields) "{'action':'add-spec','spec':{'fields':[" fields "]}}"
#define USE_SPEC(fields) ADD_SPEC(fields) ",{'action':'set-default-spec','spec-id':-1}"
#define ORDER(source, direction)                                                                   \
  "{'fields':[{'source-id':" #source ",'transform':'identity','direction':'" direction             \
  "','null-order':'nulls-last'}]}"
#define USE_ORDER(order)                                                                           \
  "{'action':'add-sort-order','sort-order':" order "},"                                            \
  "{'action':'set-default-sort-order','sort-order-id':-1}"
#define SNAPSHOT(id, number, time, more)                                                           \
  "{'action':'add-snapshot','snapshot':{'snapshot-id':" #id ",'sequence-number':" #number          \
  ",'timestamp-ms':" #time ",'manifest-list':'list'" more "}}"
#define REF(name, id, type, more)                                                                  \
  "{'action':'set-snapshot-ref','ref-name':'" name "','snapshot-id':" #id ",'type':'" type         \
  "'" more "}"
#define MAIN(id) REF("main", id, "branch", "")
#define SET(properties) "{'action':'set-properties','updates':{" properties "}}"
#define UPGRADE(version) "{'action':'upgrade-format-version','format-version':" #version "}"
#define SQL(dialect, text) "{'type':'sql','dialect':'" dialect "','sql':'" text "'}"
#define VERSION(schema, representations)                                                           \
  "{'version-id':1,'schema-id':" #schema ",'timestamp-ms':7,'summary':{},'default-namespace':[],"  \
  "'representations':[" representations "]}"
#define USE_VERSION(version)                                                                       \
  "{'action':'add-view-version','view-version':" version "},"                                      \
  "{'action':'set-current-view-version','view-version-id':-1}"

extern const Occasion occasion;

json_t *parse(const char *text);

/* The path is like "schemas/0/fields". The expected text is NULL for a member that is absent. */
void expect(const json_t *value, const char *path, const char *text);

json_t *create(MetadataKind kind, const char *text);
json_t *new_table(int format_version);
json_t *new_view(void);

/* It also checks that neither argument changed, and that the result needs no completing. */
json_t *try_update(json_t *base, const char *text, const Occasion *when, GError **error);

void update_at(json_t **metadata, const char *text, gint64 now);
void update(json_t **metadata, const char *text);
void expect_error(const GError *error, ErrorCode code, const char *words, const char *sent);
void expect_refusal(json_t *base, const char *text, ErrorCode code, const char *words);
