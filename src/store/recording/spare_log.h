/* A way for SQLite to change a file on a disk that has no room for its write-ahead log. */
#pragma once

#include <sqlite3.h>
#include <stdbool.h>

/*
 * Returns the options for database_connect(). That connection moves the log to another disk, and
 * leaves a symbolic link in its place, by which it is found after a crash. SQLite itself does not
 * follow the link, so the connection must lock all others out.
 */
const char *spare_log_options(void);
bool spare_log_exists(sqlite3 *handle);
