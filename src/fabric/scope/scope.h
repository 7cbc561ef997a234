/* A part of the fabric: some nodes, both ends of their cables, and what lies between them. */
#pragma once

#include "fabric/filter.h"

struct fabric_scope;

/* It is a picture of the fabric as it is now: later nodes are outside it. */
struct fabric_scope *scope_new(const struct fabric *fabric, const struct filter *filter);
/* The caller frees it. A copy of NULL is NULL. */
struct fabric_scope *scope_copy(const struct fabric_scope *scope);
/* Leaves in `scope` only what `other` has too. */
void scope_narrow(struct fabric_scope *scope, const struct fabric_scope *other);
void scope_free(struct fabric_scope *scope);

/* For these, a NULL scope is the whole fabric. */
bool scope_is_empty(const struct fabric_scope *scope);
bool scope_has_node(const struct fabric_scope *scope, const struct node *node);
/* Of a switch that was not itself named, only the ports whose cables are in the scope. */
bool scope_has_port(const struct fabric_scope *scope, const struct port *port);
/* The same, or it has no cable, but may be an uplink that the scope's traffic would use. */
bool scope_depends_on(const struct fabric_scope *scope, const struct port *port);
/* `port` is NULL for the node as a whole. */
bool scope_has(const struct fabric_scope *scope, const struct node *node, const struct port *port);
/* Whether the filter named the node, rather than its lying on the way. */
bool scope_names(const struct fabric_scope *scope, const struct node *node);
