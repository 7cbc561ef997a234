/* The fields that `survey` can read across the fabric, and where each has a meaning. */
#pragma once

#include "live/ask.h"

#define SETTINGS_WORD "Settings" /* stands for several fields */

struct surveyed {
	const struct attribute *attribute;
	const struct field *field; /* NULL for Link, the true width and speed, and for Firmware */
	bool is_firmware;
};

/* FIELD or ATTRIBUTE.FIELD, in any case. A bare name means PortInfo's, if it has one. */
bool surveyed_find(const char *word, struct surveyed *out, struct error *err);
const char *surveyed_word(size_t index); /* for completion; NULL after the last */
const char *surveyed_name(const struct surveyed *surveyed);
/* Adds the word that names this very field. False if it cannot be surveyed. */
bool surveyed_add_word(struct text *out, const struct field *field);

/* Whether a node has it once, rather than for each port. */
bool surveyed_is_of_node(const struct surveyed *surveyed);
/* Adds the ports of the node on which it has a meaning; for the node's own, its main port. */
void surveyed_places(const struct surveyed *surveyed, struct node *node, port_list *ports);
/* Asks for it. Returns false if the device is known to lack it. */
bool surveyed_want(const struct surveyed *surveyed, struct fabric *fabric, struct port *port,
		   struct need *need);
/* The record that holds it, if its bits are known; else NULL. */
const struct record *surveyed_record(const struct surveyed *surveyed, const struct port *port);
/* As record_attempt(). */
const struct record *surveyed_attempt(const struct surveyed *surveyed, const struct port *port);
