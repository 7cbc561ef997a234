/*
 * The spots of a finding: each port, node or part that it names, as a number that is the same on
 * every machine. One ID can stand for different spots in turn, such as any uplink of a switch, so
 * an acknowledgement keeps those that it was given for.
 */
#pragma once

#include "diagnose/finding.h"

/* For what is at fault within the finding's first end, and is no port: a fan, a plane, a LID. */
void finding_add_part(struct finding *finding, uint64_t part);
/* Adds the spots of its ends and missing cables. Ranking does this, before it merges. */
void finding_take_spots(struct finding *finding);

/* Whether the ports of all its missing cables are known. */
bool finding_locates_absence(const struct finding *finding);

/* Of the bytes in a fixed order, so that every machine gives the same result. */
uint64_t hash_number(uint64_t seed, uint64_t number);
uint64_t hash_end(struct target end);
