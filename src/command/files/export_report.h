/* `export report`: a page for someone who does not run ibscope. */
#pragma once

#include "job/command.h"

enum run export_report(struct job *job);
