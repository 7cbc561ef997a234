/* Findings, narrowed to a scope. */
#pragma once

#include "diagnose/finding.h"
#include "fabric/scope/scope.h"

/* Of ranked findings, keeps those with an end in the scope, their causes, and what concerns all. */
void findings_keep_in_scope(struct findings *findings, const struct fabric_scope *scope);
