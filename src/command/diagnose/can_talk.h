/* `partitions A B`: whether two hosts can talk, by their P_Keys and by the path between them. */
#pragma once

#include "diagnose/partitions.h"
#include "job/command.h"

/* Adds the answer once nothing is waiting. It uses the job's state. */
void can_talk_report(struct job *job, const port_keys_list *from, const port_keys_list *to);
