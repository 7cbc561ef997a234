/* The writer's counters: it compares the model with the last round, and packs what is new. */
#pragma once

#include "fabric/fabric.h"
#include "store/recording/database.h"

struct counter_writer;

/* Within a transaction. The recording has `port_count` ports so far. */
struct counter_writer *counter_writer_new(struct database *db, size_t port_count);
/* Notes the node's new readings. `first_port` is the ordinal of its port 1. */
void counter_writer_take(struct counter_writer *writer, const struct node *node, size_t first_port,
			 int64_t shift_us);
/* Writes their steps into the block of `key_round`, unless that is 0; then perhaps starts a block.
 */
void counter_writer_write(struct counter_writer *writer, int64_t round, int64_t key_round,
			  bool is_key);
/* The next readings count as the first. */
void counter_writer_restart(struct counter_writer *writer);
void counter_writer_free(struct counter_writer *writer);
