#include "catalog/statistics/statistics_summary.h"

#include "base/error.h"
#include "base/text.h"
#include "catalog/statistics/statistics_decimal.h"

#include <math.h>

/* Hive's columns are DOUBLE(53,4) in MySQL. This is false for NaN too. */
static gboolean is_storable(double value) {
  return fabs(value) < 1e49;
}

static Bound integer_bound(gboolean known, gint64 value) {
  return (Bound){.known = known, .integer = value};
}

/* An unknown bound is still true, and lets the rest of an ANALYZE be kept. */
static Bound real_bound(gboolean known, double value) {
  return (Bound){.known = known && is_storable(value), .real = value};
}

static Bound date_bound(const HmsDate *date) {
  return date != NULL ? integer_bound(TRUE, date->daysSinceEpoch) : (Bound){0};
}

static Bound timestamp_bound(const HmsTimestamp *timestamp) {
  return timestamp != NULL ? integer_bound(TRUE, timestamp->secondsSinceEpoch) : (Bound){0};
}

static Bound decimal_bound(const HmsDecimal *decimal) {
  return decimal != NULL ? (Bound){.known = TRUE, .decimal = decimal_to_text(decimal)} : (Bound){0};
}

static GByteArray *share(GByteArray *sketch) {
  return sketch != NULL ? g_byte_array_ref(sketch) : NULL;
}

#define SET_SKETCH(form, field, sketch)                                                            \
  ((form)->__isset_##field = ((form)->field = share(sketch)) != NULL)

/* The five forms with bounds have the same fields, but no common type. */
#define RANGE(form_kind, form, lowest, highest)                                                    \
  ((Summary){.kind = (form_kind),                                                                  \
             .low = (lowest),                                                                      \
             .high = (highest),                                                                    \
             .nulls = (form)->numNulls,                                                            \
             .distinct = (form)->numDVs,                                                           \
             .bit_vector = share((form)->bitVectors),                                              \
             .histogram = share((form)->histogram)})

static Summary unpack_range(const HmsColumnStatisticsData *data) {
  const HmsLongColumnStatsData *longs = data->longStats;
  const HmsDoubleColumnStatsData *doubles = data->doubleStats;
  const HmsDecimalColumnStatsData *decimals = data->decimalStats;
  const HmsDateColumnStatsData *dates = data->dateStats;
  const HmsTimestampColumnStatsData *times = data->timestampStats;
  if (longs != NULL)
    return RANGE(SUMMARY_LONG, longs, integer_bound(longs->__isset_lowValue, longs->lowValue),
                 integer_bound(longs->__isset_highValue, longs->highValue));
  if (doubles != NULL)
    return RANGE(SUMMARY_DOUBLE, doubles, real_bound(doubles->__isset_lowValue, doubles->lowValue),
                 real_bound(doubles->__isset_highValue, doubles->highValue));
  if (decimals != NULL)
    return RANGE(SUMMARY_DECIMAL, decimals, decimal_bound(decimals->lowValue),
                 decimal_bound(decimals->highValue));
  if (dates != NULL)
    return RANGE(SUMMARY_DATE, dates, date_bound(dates->lowValue), date_bound(dates->highValue));
  if (times != NULL)
    return RANGE(SUMMARY_TIMESTAMP, times, timestamp_bound(times->lowValue),
                 timestamp_bound(times->highValue));
  return (Summary){0};
}

static Summary unpack_data(const HmsColumnStatisticsData *data) {
  const HmsBooleanColumnStatsData *booleans = data->booleanStats;
  const HmsStringColumnStatsData *strings = data->stringStats;
  const HmsBinaryColumnStatsData *binaries = data->binaryStats;
  if (booleans != NULL)
    return (Summary){.kind = SUMMARY_BOOLEAN,
                     .nulls = booleans->numNulls,
                     .trues = booleans->numTrues,
                     .falses = booleans->numFalses};
  if (strings != NULL)
    return (Summary){.kind = SUMMARY_STRING,
                     .nulls = strings->numNulls,
                     .distinct = strings->numDVs,
                     .longest = strings->maxColLen,
                     .average_length = strings->avgColLen,
                     .bit_vector = share(strings->bitVectors)};
  if (binaries != NULL)
    return (Summary){.kind = SUMMARY_BINARY,
                     .nulls = binaries->numNulls,
                     .longest = binaries->maxColLen,
                     .average_length = binaries->avgColLen};
  return unpack_range(data);
}

static gboolean lacks_its_decimal(const Bound *bound) {
  return bound->known && bound->decimal == NULL;
}

/* Clients older than the forms for dates and timestamps send longs for them. */
static gboolean check_summary(const Summary *self, SummaryKind wanted, GError **error) {
  if (wanted == SUMMARY_UNKNOWN ||
      (self->kind != wanted &&
       !(self->kind == SUMMARY_LONG && summary_kind_has_integer_bounds(wanted))))
    return fail(error, ERROR_INVALID_OBJECT, "The statistics of column %s do not suit the type %s",
                self->column, self->type);
  if (self->kind == SUMMARY_DECIMAL &&
      (lacks_its_decimal(&self->low) || lacks_its_decimal(&self->high)))
    return fail(error, ERROR_INVALID_OBJECT, "A bound of column %s is not a valid decimal",
                self->column);
  return is_storable(self->average_length) ||
         fail(error, ERROR_INVALID_OBJECT, "The average length of column %s is out of range",
              self->column);
}

Summary *summary_unpack(const HmsColumnStatisticsObj *object, GError **error) {
  if (object->colName == NULL || object->colType == NULL || object->statsData == NULL)
    return fail_null(error, ERROR_INVALID_OBJECT,
                     "Column statistics need a column's name, its type and data");
  g_autoptr(Summary) self = g_new(Summary, 1);
  *self = unpack_data(object->statsData);
  self->column = text_fold(object->colName);
  self->type = text_fold(object->colType);
  SummaryKind wanted = summary_kind_of(self->type);
  if (!check_summary(self, wanted, error))
    return NULL;
  self->kind = wanted;
  return g_steal_pointer(&self);
}

static HmsDate *date_of(gint64 days) {
  HmsDate *date = HMS_NEW(DATE);
  date->daysSinceEpoch = days;
  return date;
}

static HmsTimestamp *timestamp_of(gint64 seconds) {
  HmsTimestamp *timestamp = HMS_NEW(TIMESTAMP);
  timestamp->secondsSinceEpoch = seconds;
  return timestamp;
}

/* Defines a function that packs one of the forms with bounds. */
#define DEFINE_RANGE_PACKER(function, Form, TYPE, convert, member)                                 \
  static Form *function(const Summary *self) {                                                     \
    Form *form = HMS_NEW(TYPE);                                                                    \
    form->numNulls = self->nulls;                                                                  \
    form->numDVs = self->distinct;                                                                 \
    SET_SKETCH(form, bitVectors, self->bit_vector);                                                \
    SET_SKETCH(form, histogram, self->histogram);                                                  \
    if (self->low.known)                                                                           \
      HMS_SET(form, lowValue, convert(self->low.member));                                          \
    if (self->high.known)                                                                          \
      HMS_SET(form, highValue, convert(self->high.member));                                        \
    return form;                                                                                   \
  }

DEFINE_RANGE_PACKER(pack_longs, HmsLongColumnStatsData, LONG_COLUMN_STATS_DATA, (gint64), integer)
DEFINE_RANGE_PACKER(pack_doubles, HmsDoubleColumnStatsData, DOUBLE_COLUMN_STATS_DATA, (double),
                    real)
DEFINE_RANGE_PACKER(pack_dates, HmsDateColumnStatsData, DATE_COLUMN_STATS_DATA, date_of, integer)
DEFINE_RANGE_PACKER(pack_timestamps, HmsTimestampColumnStatsData, TIMESTAMP_COLUMN_STATS_DATA,
                    timestamp_of, integer)

static HmsDecimalColumnStatsData *pack_decimals(const Summary *self) {
  HmsDecimalColumnStatsData *form = HMS_NEW(DECIMAL_COLUMN_STATS_DATA);
  form->numNulls = self->nulls;
  form->numDVs = self->distinct;
  SET_SKETCH(form, bitVectors, self->bit_vector);
  SET_SKETCH(form, histogram, self->histogram);
  form->lowValue = self->low.known ? decimal_from_text(self->low.decimal) : NULL;
  form->highValue = self->high.known ? decimal_from_text(self->high.decimal) : NULL;
  form->__isset_lowValue = form->lowValue != NULL;
  form->__isset_highValue = form->highValue != NULL;
  return form;
}

static HmsBooleanColumnStatsData *pack_booleans(const Summary *self) {
  HmsBooleanColumnStatsData *form = HMS_NEW(BOOLEAN_COLUMN_STATS_DATA);
  form->numNulls = self->nulls;
  form->numTrues = self->trues;
  form->numFalses = self->falses;
  return form;
}

static HmsStringColumnStatsData *pack_strings(const Summary *self) {
  HmsStringColumnStatsData *form = HMS_NEW(STRING_COLUMN_STATS_DATA);
  form->numNulls = self->nulls;
  form->numDVs = self->distinct;
  SET_SKETCH(form, bitVectors, self->bit_vector);
  form->maxColLen = self->longest;
  form->avgColLen = self->average_length;
  return form;
}

static HmsBinaryColumnStatsData *pack_binaries(const Summary *self) {
  HmsBinaryColumnStatsData *form = HMS_NEW(BINARY_COLUMN_STATS_DATA);
  form->numNulls = self->nulls;
  form->maxColLen = self->longest;
  form->avgColLen = self->average_length;
  return form;
}

static HmsColumnStatisticsData *pack_data(const Summary *self, gboolean has_timestamp_form) {
  HmsColumnStatisticsData *data = HMS_NEW(COLUMN_STATISTICS_DATA);
  if (self->kind == SUMMARY_BOOLEAN)
    HMS_SET(data, booleanStats, pack_booleans(self));
  else if (self->kind == SUMMARY_STRING)
    HMS_SET(data, stringStats, pack_strings(self));
  else if (self->kind == SUMMARY_BINARY)
    HMS_SET(data, binaryStats, pack_binaries(self));
  else if (self->kind == SUMMARY_DOUBLE)
    HMS_SET(data, doubleStats, pack_doubles(self));
  else if (self->kind == SUMMARY_DECIMAL)
    HMS_SET(data, decimalStats, pack_decimals(self));
  else if (self->kind == SUMMARY_DATE)
    HMS_SET(data, dateStats, pack_dates(self));
  else if (self->kind == SUMMARY_TIMESTAMP && has_timestamp_form)
    HMS_SET(data, timestampStats, pack_timestamps(self));
  else
    HMS_SET(data, longStats, pack_longs(self));
  return data;
}

HmsColumnStatisticsObj *summary_pack(const Summary *self, gboolean has_timestamp_form) {
  if (self->kind == SUMMARY_UNKNOWN)
    return NULL;
  HmsColumnStatisticsObj *object = HMS_NEW(COLUMN_STATISTICS_OBJ);
  object->colName = g_strdup(self->column);
  object->colType = g_strdup(self->type);
  object->statsData = pack_data(self, has_timestamp_form);
  return object;
}

static gboolean is_below(SummaryKind kind, const Bound *left, const Bound *right) {
  if (kind == SUMMARY_DECIMAL)
    return decimal_compare(left->decimal, right->decimal) < 0;
  return kind == SUMMARY_DOUBLE ? left->real < right->real : left->integer < right->integer;
}

static void copy_bound(Bound *target, const Bound *source) {
  g_free(target->decimal);
  *target = *source;
  target->decimal = g_strdup(source->decimal);
}

/* Engines write -1 for a count that they do not know. */
static gint64 add_counts(gint64 left, gint64 right) {
  if (left < 0 || right < 0)
    return -1;
  return left > G_MAXINT64 - right ? G_MAXINT64 : left + right;
}

void summary_merge(Summary *self, const Summary *other) {
  if (other->low.known && (!self->low.known || is_below(self->kind, &other->low, &self->low)))
    copy_bound(&self->low, &other->low);
  if (other->high.known && (!self->high.known || is_below(self->kind, &self->high, &other->high)))
    copy_bound(&self->high, &other->high);
  self->nulls = add_counts(self->nulls, other->nulls);
  self->trues = add_counts(self->trues, other->trues);
  self->falses = add_counts(self->falses, other->falses);
  self->distinct = MAX(self->distinct, other->distinct);
  self->longest = MAX(self->longest, other->longest);
  self->average_length = MAX(self->average_length, other->average_length);
  /* They describe only some of the rows now. */
  summary_drop_sketches(self);
}

static gint64 stretch(gint64 count, guint found, guint wanted) {
  double stretched = (double)count * wanted / found;
  return count < 0 ? count : stretched < (double)G_MAXINT64 ? (gint64)stretched : G_MAXINT64;
}

void summary_extrapolate(Summary *self, guint found, guint wanted) {
  /* Like Hive, draw no conclusions from a single partition. */
  if (found < 2 || found >= wanted)
    return;
  self->nulls = stretch(self->nulls, found, wanted);
  self->trues = stretch(self->trues, found, wanted);
  self->falses = stretch(self->falses, found, wanted);
}
