/* A long list of partitions, written to the reply as they come from the store. */
#pragma once

#include "catalog/partition/partitions.h"
#include "thrift_api/reply.h"

/* Sends those that the search finds, byte for byte as their structs would be encoded. */
gboolean reply_partitions(Call *call, const Name *table, const PartitionSearch *search,
                          GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* These make a list of one PartitionSpec of the wrapped list that is sent between them. */
ReplyList reply_begin_partition_spec(Call *call, const Name *table);
gboolean reply_end_partition_spec(ReplyList *specs, const Name *table);
